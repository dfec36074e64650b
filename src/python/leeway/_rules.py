"""Who may touch what in a world, and what a robot holds there, by name."""

from __future__ import annotations

from collections.abc import Sequence
from ctypes import addressof, byref
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._calls import check_shape, choice, converted, decode, define, expect, texts, whole
from ._errors import ArgumentError
from ._library import lib
from ._shared_world import SharedWorld
from ._structs import LwGraspDef, LwRuleDef

if TYPE_CHECKING:
    from ._robot import Robot

Envs = int | Sequence[int] | NDArray[np.integer[Any]] | None
Verdict = Literal["allow", "forbid", "default"]
NameKind = Literal["link", "obstacle"]
_VERDICTS: tuple[Verdict, ...] = ("allow", "forbid", "default")  # LwVerdict, from 1
_NAME_KINDS: tuple[NameKind, ...] = ("link", "obstacle")  # LwNameKind, from 1
_MARGIN_GIVEN, _PADDING_GIVEN = 1, 2


class Rule(NamedTuple):
    """What is said of a pair, or of one link, obstacle or held object. Setting a rule leaves what is None as it was."""

    a: str
    b: str | None = None
    verdict: Verdict | None = None
    margin: float | None = None  # of a pair
    padding: float | None = None  # of one name
    a_kind: NameKind | None = None  # needed only where a link and an obstacle share the name
    b_kind: NameKind | None = None


def _number_of(name: str, word: str | None, words: Sequence[str]) -> int:
    return 0 if word is None else 1 + choice(name, word, words)


def _listed(env: Envs) -> NDArray[np.int32] | None:
    if env is None:
        return None
    envs = converted("env", np.atleast_1d(env), np.int32, ("envs",))
    if not len(envs):
        raise ArgumentError("env is empty; leave it out to mean every environment")
    return envs


def _handle_of(robot: Robot) -> int:
    from ._robot import Robot  # which imports this module

    expect("robot", robot, Robot)
    return robot._handle


class RuledWorld(SharedWorld):
    """The edits of a World that concern a robot."""

    def allow(self, a: str, b: str | None = None, *, robot: Robot | None = None, env: Envs = None) -> None:
        """Lets two links, held objects or obstacles touch. Without `b`, lets `a` touch anything.

        To name a link, give its `robot`. `env` is an environment or a list of them; the default is every one that has
        the obstacles named.
        """
        self.set_rule(Rule(a, b, "allow"), robot=robot, env=env)

    def forbid(self, a: str, b: str | None = None, *, robot: Robot | None = None, env: Envs = None) -> None:
        """Has a pair checked, even if the SRDF or a touch link skips it. Without `b`, outranks `allow(other)`."""
        self.set_rule(Rule(a, b, "forbid"), robot=robot, env=env)

    def set_margin(self, a: str, b: str, margin: float, *, robot: Robot | None = None, env: Envs = None) -> None:
        """Takes `margin` off the distance of a pair, on top of any padding."""
        self.set_rule(Rule(a, b, margin=margin), robot=robot, env=env)

    def set_padding(self, name: str, padding: float, *, robot: Robot | None = None, env: Envs = None) -> None:
        """Enlarges a link, a held object or an obstacle. Padding does not count between the robot's own parts."""
        self.set_rule(Rule(name, padding=padding), robot=robot, env=env)

    def clear_rule(self, a: str, b: str | None = None, *, robot: Robot | None = None, env: Envs = None) -> None:
        """Forgets a pair's verdict and margin, or without `b`, the verdict and padding of `a` alone."""
        self.set_rule(_undoing(Rule(a, b)), robot=robot, env=env)

    def set_rule(self, rule: Rule, *, robot: Robot | None = None, env: Envs = None) -> None:
        """Makes or changes any rule, such as one that `rules` gave. Its arguments are as for `allow`."""
        expect("rule", rule, Rule)
        envs = _listed(env)
        unsaid: NameKind | None = "obstacle" if robot is None else None  # or else a slip would pass for a link
        definition = define(
            LwRuleDef,
            a=rule.a,
            b=rule.b,
            verdict=_number_of("verdict", rule.verdict, _VERDICTS),
            margin=rule.margin,
            padding=rule.padding,
            flags=_MARGIN_GIVEN * (rule.margin is not None) | _PADDING_GIVEN * (rule.padding is not None),
            robot=None if robot is None else _handle_of(robot),
            envs=envs,
            env_count=0 if envs is None else len(envs),
            a_kind=_number_of("a_kind", rule.a_kind or unsaid, _NAME_KINDS),
            b_kind=_number_of("b_kind", rule.b_kind or unsaid, _NAME_KINDS),
        )
        try:
            self._call(lib.lw_world_set_rule, byref(definition))
        except ArgumentError as error:
            if robot is None and "there is no obstacle" in str(error):
                raise ArgumentError(f"{error} (to name a link, pass robot=)") from None
            raise

    def rules(self, env: int = 0) -> list[Rule]:
        """An environment's rules. An obstacle's padding and touch links are in its Obstacle instead."""
        with self._lock:
            count = lib.lw_world_env_count(self._handle)
            if not 0 <= whole("env", env) < count:
                raise ArgumentError(f"there is no environment {env}; the world has {count}")
            return self._rules_of(env)

    def _rules_of(self, env: int) -> list[Rule]:
        found, given, place = [], define(LwRuleDef), 0
        while (place := lib.lw_world_next_rule(self._handle, env, place, byref(given))) >= 0:
            found.append(
                Rule(
                    decode(given.a),
                    None if given.b is None else decode(given.b),
                    _VERDICTS[given.verdict - 1] if given.verdict else None,
                    given.margin or None,
                    given.padding or None,
                    _NAME_KINDS[given.a_kind - 1],
                    _NAME_KINDS[given.b_kind - 1] if given.b_kind else None,
                )
            )
        return found

    def _restore_rules(self, by_env: Sequence[Sequence[Rule]]) -> None:
        """The last list is for environments that are yet to be added."""
        *existing, for_new = by_env
        for rule in for_new:
            self.set_rule(rule)
            self.set_rule(_undoing(rule), env=range(len(existing)))
        envs_with: dict[Rule, list[int]] = {}
        for env, rules in enumerate(existing):
            for rule in rules:
                envs_with.setdefault(rule, []).append(env)
        for rule, envs in envs_with.items():
            self.set_rule(rule, env=envs)

    def attach(
        self,
        name: str,
        link: str,
        config: ArrayLike,
        *,
        robot: Robot,
        touch_links: Sequence[str] = (),
        env: Envs = None,
        base_poses: ArrayLike | None = None,
    ) -> None:
        """Has `link` hold an obstacle just where it is, with the robot at `config`. It keeps its name, slot and rules.

        `config` is [joints], or [envs, joints] with a row for each of `env`. The object is not checked against
        `touch_links`, nor against the links that are fixed to `link`. `base_poses` is as in the robot's queries.
        """
        touching = texts("touch_links", touch_links)
        hold = {"link": link, "touch_links": addressof(touching), "touch_link_count": len(touching)}
        self._hand_over(lib.lw_world_attach, robot, config, env, base_poses, name=name, **hold)

    def detach(
        self, name: str, config: ArrayLike, *, robot: Robot, env: Envs = None, base_poses: ArrayLike | None = None
    ) -> None:
        """Turns a held object back into an obstacle, where the robot at `config` has carried it."""
        self._hand_over(lib.lw_world_detach, robot, config, env, base_poses, name=name)

    def _hand_over(
        self, function: Any, robot: Robot, config: ArrayLike, env: Envs, base_poses: ArrayLike | None, **fields: Any
    ) -> None:
        handle, envs = _handle_of(robot), _listed(env)
        configs, joints = converted("config", config, np.float32), len(robot.joint_names)
        check_shape("config", configs.shape, ("envs", joints) if configs.ndim > 1 and len(configs) else (joints,))
        bases = None if base_poses is None else converted("base_poses", base_poses, np.float32, ("envs", 7))
        definition = define(
            LwGraspDef,
            robot=handle,
            configs=configs,
            config_count=len(configs) if configs.ndim > 1 else 1,
            envs=envs,
            env_count=0 if envs is None else len(envs),
            base_poses=bases if bases is not None and len(bases) else None,
            base_count=0 if bases is None else len(bases),
            **fields,
        )
        self._call(function, byref(definition))


def _undoing(rule: Rule) -> Rule:
    alone = rule.b is None
    return rule._replace(verdict="default", margin=None if alone else 0.0, padding=0.0 if alone else None)

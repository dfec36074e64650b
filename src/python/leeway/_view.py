"""A live view of a world and a robot in the browser, served by viser."""

from __future__ import annotations

import html
import socket
import threading
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from ._batch import MOST_CONTACTS
from ._calls import expect
from ._errors import ArgumentError, OperatingSystemError
from ._names import on_host
from ._render import render, rows_of
from ._results import Contact
from ._robot import Robot
from ._robot_binding import Attachments
from ._view_shapes import Floats
from ._view_stage import Stage, millimetres
from ._world import World

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

_MOST_LISTED = 12  # contacts in the panel
_PLOT_END = 1.0  # metres


def _start_server(host: str, port: int) -> Any:
    try:
        import viser
    except ImportError as error:
        raise ImportError("the view needs viser: pip install viser, or install leeway with its extra `view`") from error
    if not 0 <= port < 65536:
        raise ArgumentError(f"port is {port}; it must be from 0 to 65535")
    try:  # viser would try one port after another for ever
        family, *_, address = socket.getaddrinfo(host, 0, type=socket.SOCK_STREAM)[0]
        socket.create_server((str(address[0]), 0), family=family).close()
    except OSError as error:
        raise OperatingSystemError(f"cannot listen on {host!r}: {error}") from None
    server = viser.ViserServer(host=host, port=port, label="leeway", verbose=False)
    server.gui.configure_theme(show_logo=False, show_share_button=False)
    server.gui.main_panel.dock_right()
    server.gui.main_panel.set_width(380)
    return server


def _slider_ends(name: str, limits: Floats, values: Floats) -> tuple[float, float]:
    """The joint's limits where it has them, widened to take in the path."""
    reach = 1.0 if name.endswith(("/qw", "/qx", "/qy", "/qz")) else np.pi
    ends = [*np.where(np.isfinite(limits), limits, (-reach, reach)), *values[np.isfinite(values)]]
    return float(np.floor(1000 * min(ends)) / 1000), float(np.ceil(1000 * max(ends)) / 1000)


def _verdict(clearance: float) -> str:
    if clearance == -np.inf:
        return "Bad input, which counts as a collision"
    if clearance == np.inf:
        return "Free"
    return f"Free by {millimetres(clearance)}" if clearance >= 0 else f"Collision: {millimetres(clearance)}"


def _report(clearance: float, contacts: Sequence[Contact], note: str) -> str:
    def row(contact: Contact) -> str:
        names = "".join(f"<td>{html.escape(name or '')}</td>" for name in (contact.link, contact.other))
        return f'<tr>{names}<td align="right" nowrap>{millimetres(contact.distance)}</td></tr>'

    more = len(contacts) - _MOST_LISTED
    return (
        '<div id="leeway-report" style="padding: 0 0.75em 0.75em; font-size: 0.85em">'
        f'<b style="font-size: 1.3em; color: {"#1c7c40" if clearance >= 0 else "#d01820"}">{_verdict(clearance)}</b>'
        f'<div>{note}</div><table width="100%">{"".join(map(row, contacts[:_MOST_LISTED]))}</table>'
        f"{f'and {more} more' if more > 0 else ''}</div>"
    )


class View:
    """A page that shows a world, and a robot along a `path` [steps, joints] or `spheres` [..., 4]. It needs viser.

    It is served until `close`, or until the program ends, and a notebook shows it in place. Contacts within `margin`
    are drawn, and the colours end in blue at a clearance of `clearance_scale`. `base_poses` and `attachments` are as
    in the robot's queries. The page has no password, so change `host` only on a network that you trust. If `port` is
    taken, the next free one is used.
    """

    url: str
    server: Any  # the viser.ViserServer, for drawing more or adding controls

    def __init__(
        self,
        world: World,
        robot: Robot | None = None,
        path: ArrayLike | None = None,
        *,
        spheres: ArrayLike | None = None,
        env: int = 0,
        margin: float = 0.05,
        clearance_scale: float = 0.2,
        base_poses: ArrayLike | None = None,
        attachments: Attachments | None = None,
        host: str = "127.0.0.1",
        port: int = 8080,
    ) -> None:
        expect("world", world, World)
        world._check_env(env)
        if not (0 <= margin < np.inf and 0 < clearance_scale < np.inf):
            raise ArgumentError("margin must be 0 or more, clearance_scale over 0, and both finite")
        self._world, self._robot, self._env, self._margin, self._scale = world, robot, env, margin, clearance_scale
        self._spheres = rows_of("spheres", () if spheres is None else spheres, 4)
        self._inputs: dict[str, Any] = {"base_poses": base_poses, "attachments": attachments}
        self._path = np.zeros((1, 0), np.float32)
        if robot is not None or path is not None:
            expect("robot", robot, Robot)
            assert robot is not None
            path = robot.neutral.clip(*robot.limits.T) if path is None else path
            self._path = rows_of("path", path, len(robot.joint_names))
            if not len(self._path):
                raise ArgumentError("path has no configurations")
        self._config, self._step = self._path[0].copy(), 0
        self._lock, self._closed = threading.RLock(), threading.Event()
        self.server = _start_server(host, port)
        self.url = f"http://{f'[{host}]' if ':' in host else host}:{self.server.get_port()}"
        try:
            self._stage = Stage(self.server.scene, clearance_scale)
            self._add_controls()
            self._aim_camera()
            self.refresh()
        except BaseException:
            self.close()
            raise

    # ---- Controls ----

    def _on(self, control: Any, change: Callable[[Any], None]) -> Any:
        def updated(event: Any) -> None:
            if event.client is not None:  # else the view itself set the value
                with self._lock, self.server.atomic():
                    change(control.value)

        control.on_update(updated)
        return control

    def _add_controls(self) -> None:
        gui, steps = self.server.gui, len(self._path)
        if self._world.env_count > 1:
            self._on(gui.add_slider("Environment", 0, self._world.env_count - 1, 1, self._env), self._choose_env)
        if steps > 1:
            self._on(gui.add_slider("Step", 0, steps - 1, 1, 0), self._choose_step)
            self._plot = gui.add_uplot(
                tuple(np.zeros((4, steps))),
                (
                    {"label": "step"},
                    {"label": "world, mm", "stroke": "#4080e6", "width": 2},
                    {"label": "self, mm", "stroke": "#999999", "width": 1},
                    {"label": "now", "stroke": "#d01820", "points": {"show": True, "size": 9, "fill": "#d01820"}},
                ),
                height=170,
            )
        self._report = gui.add_html("", order=1e6)
        self._sliders = []
        if self._robot is not None:
            with gui.add_folder("Joints", expand_by_default=len(self._config) <= 12):
                for index, name in enumerate(self._robot.joint_names):
                    low, high = _slider_ends(name, self._robot.limits[index], self._path[:, index])
                    slider = gui.add_slider(name, low, high, 0.001, low)
                    self._sliders.append(self._on(slider, lambda value, i=index: self._move_joint(i, value)))  # type: ignore[misc]
        self._see_through = self._on(gui.add_checkbox("See through", False), lambda _: self.refresh())
        self._named = self._on(gui.add_checkbox("Names", False), lambda _: self.refresh())
        self._set_sliders()

    def _set_sliders(self) -> None:
        for slider, value in zip(self._sliders, self._config.tolist(), strict=True):
            if np.isfinite(value):
                slider.value = round(value, 3)

    def _choose_env(self, env: float) -> None:
        self._env = int(env)
        self.refresh()

    def _choose_step(self, step: float) -> None:
        self._step = int(step)
        self._config = self._path[self._step].copy()
        self._set_sliders()
        self._show_config()

    def _move_joint(self, index: int, value: float) -> None:
        self._config[index] = value
        self._show_config()

    # ---- Drawing ----

    def _ask(self, query: Callable[..., Any], rows: Floats, **options: Any) -> Any:
        return query(self._world, rows, batch_env_idx=np.full(len(rows), self._env), **self._inputs, **options)

    def _held_spheres(self) -> list[tuple[Floats, int]]:
        held = self._inputs["attachments"]
        if held is None or self._env >= len(held.spheres):
            return []
        return list(zip(on_host(held.spheres)[self._env], on_host(held.links)[self._env].tolist(), strict=True))

    def _aim_camera(self) -> None:
        """At the robot or the spheres, from the side where `render` finds most of them in sight."""
        places = self._spheres[:, :3]
        if self._robot is not None:
            poses = self._ask(self._robot.collide, self._path, want=("link_poses",)).link_poses
            places = np.concatenate([places, poses[..., :3].reshape(-1, 3)])
        places = places[np.isfinite(places).all(axis=1)]
        if not len(places):
            return
        low, high = places.min(axis=0), places.max(axis=0)
        last = None if self._robot is None else self._path[-1]
        shown = {"spheres": self._spheres[:1000], "env": self._env, "size": (16, 16), "progress": False}
        turn = np.radians(render(self._world, self._robot, last, **shown).azimuth)  # type: ignore[arg-type]
        camera = self.server.initial_camera
        camera.look_at = (low + high) / 2
        camera.position = camera.look_at + (0.3 + np.linalg.norm(high - low)) * np.array(
            [np.cos(turn), np.sin(turn), 0.45]
        )

    def refresh(self) -> None:
        """Draws the world again, after an edit."""
        with self._lock, self.server.atomic():
            shapes = {slot: shape for slot, shape in self._world.obstacles(self._env).items() if shape.enable}
            fixed = [shape for shape in shapes.values() if shape.link is None]
            self._stage.draw_obstacles(fixed, self._see_through.value, self._named.value)
            self._show_spheres()
            if self._robot is not None:
                held = {shape.name or f"slot {slot}": shape for slot, shape in shapes.items() if shape.link is not None}
                self._stage.draw_robot(self._robot, held, self._held_spheres())
                self._measure_path(self._robot)
                self._show_config()

    def _show_spheres(self) -> None:
        rows = self._spheres
        clearances = self._world.distance(rows, batch_env_idx=np.full(len(rows), self._env)).value
        drawn = np.isfinite(rows).all(axis=1) & (rows[:, 3] >= 0)
        self._stage.draw_spheres(rows[drawn], clearances[drawn])
        self._spheres_clearance = float(clearances.min(initial=np.inf))
        self._report.content = _report(self._spheres_clearance, [], "") if len(rows) else ""

    def _measure_path(self, robot: Robot) -> None:
        result = self._ask(robot.distance, self._path, max_distance=_PLOT_END, want=("parts",))
        self._clearances = 1000 * np.maximum(np.stack([result.value_world, result.value_self]), -_PLOT_END, dtype=float)
        if len(self._path) > 1:  # the plot cannot find its own range, since "now" has gaps
            heights = (min(self._clearances.min(), 0) - 5, self._clearances.max() + 5)
            self._plot.scales = {"x": {"time": False}, "y": {"range": tuple(map(float, heights))}}
        moves = np.stack([self._path[:-1], self._path[1:]], axis=1)
        blocked = np.flatnonzero(self._ask(robot.edges, moves).value)
        self._note = ""
        if len(moves):
            self._note = "The whole path is proved free."
        if len(blocked):
            self._note = f"{len(blocked)} of the path's {len(moves)} moves are blocked, first from step {blocked[0]}."

    def _show_config(self) -> None:
        assert self._robot is not None
        robot, row, reach = self._robot, self._config[None], max(self._margin, self._scale)
        options = {"margin": reach, "capacity": MOST_CONTACTS, "per_link_pair": True, "want": ("link_poses",)}
        near = self._ask(robot.contacts, row, **options)
        clearance = float(self._ask(robot.distance, row, want=()).value[0])
        contacts = near.contacts(0) if clearance > -np.inf else []
        self._stage.place_robot(near.link_poses[0], contacts, float(near.contact_distance[0, -1]))
        listed = [contact for contact in contacts if contact.distance < self._margin]
        self._stage.draw_contacts(listed)
        self._report.content = _report(min(clearance, self._spheres_clearance), listed, self._note)
        if len(self._path) > 1:
            steps = np.arange(len(self._path), dtype=float)
            now = np.where(steps == self._step, self._clearances.min(axis=0), np.nan)
            self._plot.data = (steps, *self._clearances, now)

    # ---- Its life ----

    def wait(self) -> None:
        """Keeps a script alive until Ctrl-C, or until another thread calls `close`."""
        try:
            self._closed.wait()
        except KeyboardInterrupt:
            self.close()

    def close(self) -> None:
        """Stops the server."""
        if not self._closed.is_set():
            self._closed.set()
            self.server.stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<leeway.View at {self.url}>"

    def _repr_html_(self) -> str:
        return f'<iframe src="{html.escape(self.url)}" width="100%" height="640" style="border: 0"></iframe>'


class _Options(TypedDict, total=False):
    spheres: ArrayLike | None
    env: int
    margin: float
    clearance_scale: float
    base_poses: ArrayLike | None
    attachments: Attachments | None
    host: str
    port: int


def view(world: World, robot: Robot | None = None, path: ArrayLike | None = None, **options: Unpack[_Options]) -> View:
    """Starts a View, whose arguments it takes, and prints its address. In a script, end with `.wait()`."""
    started = View(world, robot, path, **options)
    print(f"Open {started.url} in a browser.", flush=True)
    return started

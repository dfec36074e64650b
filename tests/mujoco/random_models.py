"""Writes random MJCF models that use every rule which leeway reads."""

import struct

import numpy as np

PRIMITIVES = {"sphere": 1, "capsule": 2, "cylinder": 2, "box": 3, "ellipsoid": 3}
CORNERS = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])
SIDES = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]
FACES = np.array([[side[0], side[i], side[i + 1]] for side in SIDES for i in (1, 2)])


def tag(name, /, *children, **attributes):
    texts = {
        key.rstrip("_"): " ".join(map(str, np.ravel(value))) for key, value in attributes.items() if value is not None
    }
    return f"<{name}" + "".join(f' {key}="{text}"' for key, text in texts.items()) + f">{''.join(children)}</{name}>\n"


class RandomModel:
    def __init__(self, rng, folder, name="main", attachable=()):
        self.rng, self.folder, self.name, self.attachable = rng, folder, name, attachable
        self.classes, self.bodies, self.geoms, self.parts, self.count = [], [], [], [None, ("body", "world")], 0
        self.unit = 180 / np.pi if self.chance(0.5) else 1.0
        self.meshes, self.in_copy = ["inline", "obj", "stl", "msh"], False

    def chance(self, share):
        return self.rng.random() < share

    def pick(self, choices):
        return choices[self.rng.integers(len(choices))]

    def some(self, share, **attributes):
        return {key: value for key, value in attributes.items() if self.chance(share)}

    def new_name(self):
        self.count += 1
        return f"{self.name}_{self.count}x"

    def any_class(self):
        return self.pick(self.classes) if self.classes and self.chance(0.3) else None

    def turn(self):
        normal = self.rng.normal
        ways = {"quat": normal(size=4), "axisangle": [*normal(size=3), normal() * self.unit], "xyaxes": normal(size=6)}
        ways |= {"euler": normal(size=3) * self.unit, "zaxis": self.pick([normal(size=3), [0, 0, -2]])}
        return dict([self.pick(list(ways.items()))]) if self.chance(0.6) else {}

    def pose(self):
        return self.some(0.8, pos=self.rng.uniform(-0.4, 0.4, 3)) | self.turn()

    def size(self, count):
        return self.rng.uniform(0.02, 0.1, count)

    def bits(self):
        return self.some(0.25, contype=self.pick([0, 1, 2, 3, -1]), conaffinity=self.pick([0, 1, 2, 4]))

    def motion(self):
        limits = np.array([0, self.rng.uniform(1, 2)]) * self.unit
        return self.some(0.5, pos=self.size(3), axis=self.rng.normal(size=3), ref=self.rng.normal(), range=limits)

    def defaults(self, depth):
        name = self.new_name() if depth else None
        self.classes += [name] if name else []
        size = self.size(self.rng.integers(1, 4) if depth else 3)
        geom = self.some(0.5 if depth else 1, size=size) | self.some(0.5, type=self.pick(list(PRIMITIVES)))
        own = [tag("geom", **geom, **self.turn(), **self.bits()), tag("joint", **self.motion())]
        own.append(tag("mesh", **self.some(0.5, scale=self.rng.uniform(0.5, 2, 3) * self.rng.choice([1, 1, -1], 3))))
        inner = [self.defaults(depth + 1) for _ in range(self.rng.integers(3 - depth))]
        return tag("default", *self.rng.permutation(own + inner), class_=name)

    def mesh(self, form):
        vertices = (CORNERS * [0.03, 0.05, 0.09] + self.rng.uniform(-0.01, 0.01, (8, 3)) + self.size(3)).astype("<f4")
        path = self.folder / "meshes" / f"{self.name}_{form}.{form}"
        path.parent.mkdir(exist_ok=True)
        source = {"file": path.name, "name": None}
        if form == "inline":
            source = {"name": f"{self.name}_inline", "vertex": vertices, **self.some(0.5, face=FACES)}
        elif form == "obj":
            rows = [f"v {x} {y} {z}" for x, y, z in vertices] + [f"f {a} {b} {c}" for a, b, c in FACES + 1]
            path.write_text("\n".join(rows))
        elif form == "stl":
            rows = [bytes(12) + vertices[face].tobytes() + bytes(2) for face in FACES]
            path.write_bytes(bytes(80) + struct.pack("<i", len(FACES)) + b"".join(rows))
        else:
            path.write_bytes(
                struct.pack("<4i", 8, 0, 0, len(FACES)) + vertices.tobytes() + FACES.astype("<i4").tobytes()
            )
        inertia = self.pick(["convex", "exact", "legacy", "shell"])
        options = self.some(0.4, refpos=self.size(3), refquat=self.rng.normal(size=4), inertia=inertia)
        return tag("mesh", class_=self.any_class(), **source, **options)

    def geom(self):
        name, kind = self.new_name() if self.chance(0.7) else None, self.pick(list(PRIMITIVES))
        self.geoms += [name] if name and not self.in_copy else []
        mesh = f"{self.name}_{self.pick(self.meshes)}"
        fitted = {"mesh": mesh, "fitscale": 1.2}
        shape = self.pick([
            {"type": "mesh", "mesh": mesh, **self.pose()},
            {"type": self.pick(["sphere", "box", "ellipsoid", "cylinder"]), **fitted, **self.pose()},
            {"type": self.pick(list(PRIMITIVES)[1:]), "fromto": self.rng.uniform(-0.2, 0.2, 6), "size": self.size(1)},
            {"type": kind, "size": self.size(self.rng.integers(1, 4)), **self.pose()},
            self.pose(),
        ])  # fmt: skip
        return tag("geom", name=name, class_=self.any_class(), **shape, **self.bits())

    def joints(self, at_top):
        if at_top and self.chance(0.3):
            return [self.pick([tag("freejoint"), tag("joint", type="free", name=self.new_name(), limited="false")])]
        kinds = self.pick([[], [], ["hinge"], [None], ["slide", "hinge", "hinge"], ["slide", "ball"], ["ball"]])
        joints = [tag("joint", type=kind, **self.some(0.5, name=self.new_name()), **self.motion()) for kind in kinds]
        return [tag("frame", *joints, **self.pose())] if self.chance(0.2) else joints

    def body(self, depth):
        name = self.new_name() if self.chance(0.8) else None
        if name and not self.in_copy:
            self.bodies.append(name)
            self.parts.append(("body", name))
        mocap = depth == 0 and self.name == "main" and not self.in_copy and self.chance(0.15)
        joints = [] if mocap else self.joints(depth == 0 and self.name == "main")
        inside = self.rng.permutation(
            ["".join(joints), tag("inertial", pos=[0] * 3, mass=1, diaginertia=[1] * 3), self.contents(depth + 1)]
        )
        return tag(
            "body", *inside, name=name, mocap="true" if mocap else None, childclass=self.any_class(), **self.pose()
        )

    def replicate(self, depth):
        was_in_copy, self.in_copy = self.in_copy, True
        inside, self.in_copy = self.contents(depth + 1), was_in_copy
        steps = self.some(0.7, sep="-", offset=self.size(3), euler=self.rng.normal(size=3) * self.unit)
        return tag("replicate", inside, count=self.rng.integers(1, 4), **steps)

    def attach(self):
        child = self.pick(self.attachable)
        part = self.pick(child.parts)
        return tag("attach", model=child.name, prefix=f"{self.new_name()}/", **dict([part] if part else []))

    def include(self, text):
        path = self.folder / "parts" / f"{self.new_name()}.xml"
        path.parent.mkdir(exist_ok=True)
        path.write_text(tag("mujocoinclude", text))
        return tag("include", file=f"parts/{path.name}")

    def contents(self, depth):
        items = [self.geom() for _ in range(self.rng.integers(1, 3))]
        items += [self.body(depth) for _ in range(self.rng.integers(depth < 2, 3) if depth < 3 else 0)]
        if depth < 3 and self.chance(0.1):
            items.append(self.replicate(depth))
        if self.attachable and self.chance(0.1):
            items.append(self.attach())
        text = "".join(self.rng.permutation(items))
        if self.chance(0.25):
            name = self.new_name()
            self.parts += [] if self.in_copy else [("frame", name)]
            text = tag("frame", text, name=name, childclass=self.any_class(), **self.pose())
        return self.include(text) if self.chance(0.1) else text

    def contacts(self):
        def pairs(names):
            chosen = {tuple(sorted(self.rng.choice(names, 2, replace=False))) for _ in range(3 * (len(names) > 1))}
            return sorted(chosen)

        excludes = [tag("exclude", body1=a, body2=b) for a, b in pairs([*self.bodies, "world"])]
        return tag("contact", *excludes, *(tag("pair", geom1=a, geom2=b) for a, b in pairs(self.geoms)))

    def write(self):
        settings = {"angle": "radian" if self.unit == 1 else None, self.pick(["meshdir", "assetdir"]): "meshes"}
        settings |= self.some(0.5, eulerseq="".join(self.rng.choice(list("xyzXYZ"), 3)), fitaabb="true")
        sections = [tag("compiler", **settings), self.defaults(0)]
        sections.append(tag("option", tag("flag", **self.some(0.2, filterparent="disable"))))
        models = [tag("model", file=f"{child.name}.xml") for child in self.attachable]
        sections.append(tag("asset", *map(self.mesh, self.meshes), *models))
        floor = tag("geom", type="plane", size=[1] * 3, pos=[0, 0, -0.6], quat=[1, 0.1, 0, 0], **self.bits())
        sections.append(tag("worldbody", floor if self.name == "main" else "", self.contents(0)))
        sections.append(self.contacts())
        path = self.folder / f"{self.name}.xml"
        path.write_text(tag("mujoco", *self.rng.permutation(sections), model=self.name))
        return path


def write_random_model(rng, folder):
    child = RandomModel(rng, folder, "child")
    child.write()
    return RandomModel(rng, folder, attachable=[child]).write()

"""Compares leeway with coal on URDF files, pair by pair: coal_agreement.py [URDF...]

The default is every URDF of PyPI's example-robot-data. It needs PyPI's pin, whose own readers load the other side.
In seeded configurations, with a probe beside each shape, every pair that is nearer than the margin must have the same
distance on both sides. coal takes a mesh as hollow, so the mended mesh's winding number settles what is inside it.
"""

import itertools
import sys
import sysconfig
import time
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import coal
import numpy as np
import pinocchio as pin
from numpy.typing import NDArray

import leeway

SHARE = Path(sysconfig.get_path("purelib")) / "cmeel.prefix/share"
CONFIGURATIONS, CAPACITY = 4, 4096
MARGIN, PROBE_SIZE = 0.03, 0.02
MOST_OVER, MOST_UNDER = 2e-5, 1e-4  # metres by which leeway may differ
FAULTY = {"alex_psyonic_hands.urdf"}  # its joints mimic joints that it lacks, which Pinocchio ignores
# coal's reader gives the faces of its second material the wrong vertices: an area of 0.42 m², where the file has 0.118.
MISREAD_BY_COAL = "icub_simple_collision_head.dae"
LATTICE = np.array(list(itertools.product(np.linspace(-1, 1, 5), repeat=3)))

Floats = NDArray[np.float64]
Pairs = dict[tuple[str, ...], float]  # by the sorted names of two links, or of a link and a probe


@dataclass
class Shape:
    name: str
    joint: int
    geometry: Any
    pose: Floats  # [4, 4]

    def place(self, points: Floats) -> Floats:
        return np.asarray(points @ self.pose[:3, :3].T + self.pose[:3, 3])

    def centre(self) -> Floats:
        return self.place(self.geometry.aabb_center)

    def points(self) -> Floats:
        """Some points of it."""
        if isinstance(self.geometry, coal.Box):
            return self.place(LATTICE * self.geometry.halfSide)
        is_mesh = isinstance(self.geometry, coal.BVHModelBase)
        return self.place(self.geometry.vertices()) if is_mesh else self.centre()[None]

    def holds_part_of(self, other: "Shape") -> bool:
        if not isinstance(self.geometry, coal.BVHModelBase):
            return False
        faces = map(self.geometry.tri_indices, range(self.geometry.num_tris))
        mended = leeway.Mesh(self.points(), [[face[0], face[1], face[2]] for face in faces])
        corners, points = mended.vertices[mended.faces].astype(float), other.points()
        boxed = points[((points >= corners.min((0, 1))) & (points <= corners.max((0, 1)))).all(1)]
        return any(abs(winding_number(corners - point)) > 0.5 for point in boxed[:: 1 + len(boxed) // 400])


def winding_number(corners: Floats) -> float:
    """Of triangles [count, 3, 3] about the origin."""
    a, b, c = np.moveaxis(corners / np.linalg.norm(corners, axis=-1, keepdims=True), 1, 0)
    half_angles = np.arctan2((a * np.cross(b, c)).sum(-1), 1 + (a * b + b * c + c * a).sum(-1))
    return float(half_angles.sum() / (2 * np.pi))


def coal_distance(a: Shape, b: Shape) -> float:
    if np.linalg.norm(a.centre() - b.centre()) > a.geometry.aabb_radius + b.geometry.aabb_radius + MARGIN:
        return MARGIN
    poses = [coal.Transform3s(shape.pose[:3, :3].copy(), shape.pose[:3, 3].copy()) for shape in (a, b)]
    request, result = coal.DistanceRequest(), coal.DistanceResult()
    request.gjk_tolerance, request.enable_signed_distance = 1e-9, False
    result.min_distance = MARGIN
    return float(np.clip(coal.distance(a.geometry, poses[0], b.geometry, poses[1], request, result), 0, MARGIN))


def coal_mesh(mesh: leeway.Mesh) -> Any:
    model = coal.BVHModelOBBRSS()
    model.beginModel(len(mesh.faces), len(mesh.vertices))
    model.addVertices(mesh.vertices.astype(float))
    model.addTriangles(mesh.faces.astype(np.int64))
    model.endModel()
    return model


class Peer:
    """A URDF as Pinocchio reads it."""

    def __init__(self, urdf: Path) -> None:
        self.model = pin.buildModelFromUrdf(str(urdf))
        self.shapes = pin.buildGeomFromUrdf(self.model, str(urdf), pin.COLLISION, package_dirs=[str(SHARE)])
        for shape in self.shapes.geometryObjects:
            if shape.meshPath.endswith(MISREAD_BY_COAL):
                shape.geometry = coal_mesh(leeway.Mesh.load(shape.meshPath))
            shape.geometry.computeLocalAABB()
        joints = ElementTree.parse(urdf).getroot().findall("joint")
        self.mimics = {joint.attrib["name"]: mimic.attrib for joint in joints for mimic in joint.findall("mimic")}

    def value_of(self, joint: str, values: dict[str, float]) -> float:
        if not (mimic := self.mimics.get(joint)):
            return values.get(joint, 0.0)
        return float(mimic.get("multiplier", 1)) * self.value_of(mimic["joint"], values) + float(mimic.get("offset", 0))

    def placed(self, values: dict[str, float]) -> list[Shape]:
        q = pin.neutral(self.model)
        for name, joint in list(zip(self.model.names, self.model.joints, strict=True))[1:]:
            value = self.value_of(name, values)
            q[joint.idx_q : joint.idx_q + joint.nq] = value if joint.nq == 1 else (np.cos(value), np.sin(value))
        data = pin.GeometryData(self.shapes)
        pin.updateGeometryPlacements(self.model, self.model.createData(), self.shapes, data, q)
        return [
            Shape(self.model.frames[shape.parentFrame].name, shape.parentJoint, shape.geometry, pose.homogeneous)
            for shape, pose in zip(self.shapes.geometryObjects, data.oMg, strict=True)
        ]

    def checked(self, shapes: list[Shape], probes: list[Shape]) -> Iterator[tuple[Shape, Shape]]:
        yield from itertools.product(shapes, probes)
        for a, b in itertools.combinations(shapes, 2):
            if a.joint not in (b.joint, self.model.parents[b.joint]) and b.joint != self.model.parents[a.joint]:
                yield a, b


def probe_beside(shape: Shape, number: int, random: np.random.Generator) -> Shape:
    box, pose = coal.Box(*[PROBE_SIZE] * 3), np.eye(4)
    box.computeLocalAABB()
    outward = random.normal(0, PROBE_SIZE, 3)
    pose[:3, 3] = shape.points()[np.argmax(shape.points() @ outward)] + outward
    return Shape(f"probe {number}", -1, box, pose)


def leeway_pairs(robot: leeway.Robot, config: Floats, probes: list[Shape]) -> Pairs:
    boxes = {probe.name: {"dims": [PROBE_SIZE] * 3, "pose": [*probe.pose[:3, 3], 1, 0, 0, 0]} for probe in probes}
    world = leeway.World({"cuboid": boxes}, "cpu")
    found = robot.contacts(world, config, margin=MARGIN, capacity=CAPACITY, per_link_pair=True, want=())
    assert found.contact_count <= CAPACITY
    pairs = {}
    for row in range(found.contact_count):
        link, other = found.contact_links[row]
        other_name = probes[found.contact_obstacle[row]].name if other < 0 else robot.link_names[other]
        pairs[tuple(sorted((robot.link_names[link], other_name)))] = max(float(found.contact_distance[row]), 0.0)
    return pairs


def differences(robot: leeway.Robot, peer: Peer, random: np.random.Generator) -> Iterator[tuple[str, float]]:
    """Each near pair of one configuration, and leeway's distance less coal's."""
    lower, upper = np.clip(robot.limits.T, -np.pi, np.pi)
    config = np.asarray(random.uniform(lower, upper), np.float32).astype(float)
    shapes = peer.placed(dict(zip(robot.joint_names, config, strict=True)))
    probes = [probe_beside(shape, number, random) for number, shape in enumerate(shapes)]
    ours = leeway_pairs(robot, config, probes)
    theirs = dict.fromkeys(ours, MARGIN)
    for a, b in peer.checked(shapes, probes):
        names, distance = tuple(sorted((a.name, b.name))), coal_distance(a, b)
        if distance > MOST_UNDER and ours.get(names) == 0 and (a.holds_part_of(b) or b.holds_part_of(a)):
            distance = 0
        if distance < theirs.get(names, MARGIN):
            theirs[names] = distance
    for names, distance in theirs.items():
        yield f"{' and '.join(names)}, {1e3 * distance:.3f} mm for coal", ours.get(names, MARGIN) - distance


def compare(urdf: Path) -> tuple[bool, str]:
    """Whether nothing differs, and a report."""
    try:
        peer = Peer(urdf)
    except (ValueError, RuntimeError) as error:
        return True, f"Pinocchio cannot read it: {str(error).strip().splitlines()[-1]}"
    if not peer.shapes.ngeoms:
        return True, "no collision geometry"
    start = time.process_time()
    try:
        robot = leeway.Robot(leeway.Model(urdf, package_path=SHARE), device="cpu")
    except leeway.Error as error:
        return urdf.name in FAULTY, f"refused: {str(error).removeprefix(f'{urdf}: ')}"
    seconds, random = time.process_time() - start, np.random.default_rng(0)
    found = [pair for _ in range(CONFIGURATIONS) for pair in differences(robot, peer, random)]
    wrong = [f"\n    {pair}: {1e3 * error:+.3f} mm" for pair, error in found if not -MOST_UNDER <= error <= MOST_OVER]
    report = f"{peer.shapes.ngeoms} shapes, loaded in {seconds:.2f} s; {len(wrong)} of {len(found)} near pairs differ"
    return not wrong, report + "".join(wrong[:5])


def main() -> None:
    warnings.simplefilter("ignore")  # of links that always overlap, as no SRDF is given
    files = [Path(name) for name in sys.argv[1:]] or sorted((SHARE / "example-robot-data").rglob("*.urdf"))
    failed = 0
    for urdf in files:
        agrees, report = compare(urdf)
        print(f"{urdf.name}: {report}", flush=True)
        failed += not agrees
    sys.exit(f"{failed} of {len(files)} files differ" if failed else None)


if __name__ == "__main__":
    main()

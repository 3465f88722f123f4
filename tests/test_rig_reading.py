"""Up, the floor and the main joints, in files that are not a person standing at zero."""

from dataclasses import replace

import numpy as np
import pytest
from rig_factory import anonymous, as_bvh, build, performance

from moreact_core import Motion, read_motion
from moreact_core.motion import rotations as rot
from moreact_core.motion import skeleton as sk
from moreact_core.rigs import examples
from moreact_core.rigs.from_rig import to_motion
from moreact_core.rigs.ground import Z_UP_AXES
from moreact_core.rigs.humanoid import map_humanoid


def lying(tilt, yaw, height):
    """Rigid, with soles as flat as if it stood on a wall, and that wall at zero."""
    rotations = np.tile(np.eye(3), (20, sk.JOINTS, 1, 1))
    rotations[:, 0] = rot.from_rotvec(np.array([tilt, 0, 0]))
    return Motion(rotations, np.tile((0, height, np.sign(tilt) * 0.96), (20, 1)), 30).moved(yaw)


@pytest.mark.parametrize("axes", [np.eye(3), Z_UP_AXES.T], ids=["y", "z"])
@pytest.mark.parametrize(
    ("tilt", "yaw"), [(-np.pi / 2, 0), (np.pi / 2, 0), (-np.pi / 2, np.pi / 2), (-np.pi / 2, np.pi)]
)
@pytest.mark.parametrize("height", [0.1, 0.7])
def test_a_file_that_only_lies_keeps_its_rest_poses_up_and_a_floor_at_zero(tmp_path, axes, tilt, yaw, height):
    (tmp_path / "lying.bvh").write_text(as_bvh(build(lying(tilt, yaw, height), axes=axes, unit=0.01)[0]))
    motion = read_motion(tmp_path / "lying.bvh")
    assert np.allclose(motion.space.axes, axes.T)
    assert motion.root[0, 1] == pytest.approx(height, abs=0.04)


def test_a_body_that_stands_overrules_a_rest_pose_on_another_axis():
    rig, _ = build(examples.wave())
    turned = replace(rig, heads=rig.heads @ Z_UP_AXES, rotations=Z_UP_AXES.T @ rig.rotations)
    assert np.allclose(to_motion(turned).space.axes, Z_UP_AXES)


def test_a_body_on_a_box_keeps_the_floor_on_which_its_rest_pose_stands():
    rig, _ = build(examples.wave())
    assert to_motion(replace(rig, heads=rig.heads + np.array([0, 0.6, 0]))).space.floor == 0
    assert to_motion(build(examples.wave(), shift=(0, 0.6, 0))[0]).space.floor == pytest.approx(0.6, abs=0.01)


def test_the_floor_is_where_a_long_stay_on_a_ladder_began():
    wave = examples.wave()
    climb = np.clip(np.arange(len(wave)) / wave.fps - 0.6, 0, 0.4) * 2
    rig, _ = build(replace(wave, root=wave.root + climb[:, None] * (0, 1, 0)), shift=(0, 3, 0))
    assert to_motion(rig).space.floor == pytest.approx(3, abs=0.02)


def test_real_takes_that_lie_and_crawl(accad_folder):
    low = [path for path in accad_folder.rglob("*.bvh") if "Lie" in path.name or "Crawl" in path.name]
    assert len(low) >= 10
    for path in low:
        space = read_motion(path).space
        assert space.axes[1, 1] == 1 and abs(space.floor * space.metres_per_unit) < 0.07, path.name


def with_twists(rig, bone_map, shares):
    """A bone in the chain at each of `shares` of every upper and lower arm and leg."""
    names, parents = list(rig.names), list(rig.parents)
    rows = [
        list(each)
        for each in (rig.rest_heads, rig.rest_rotations, *(a.swapaxes(0, 1) for a in (rig.heads, rig.rotations)))
    ]
    for joint in sk.KNEES + sk.ELBOWS + sk.WRISTS:
        end = names.index(bone_map[sk.JOINT_NAMES[joint]])
        top = parents[end]
        for share in shares:
            for kind, row in enumerate(rows):
                row.append(row[top] if kind % 2 else row[top] + share * (row[end] - row[top]))
            names.append(f"{names[top]}_{share}")
            parents.append(parents[end])
            parents[end] = len(names) - 1
    rest_heads, rest_rotations, heads, rotations = map(np.array, rows)
    return type(rig)(
        tuple(names),
        tuple(parents),
        rest_heads,
        rest_rotations,
        heads.swapaxes(0, 1),
        rotations.swapaxes(0, 1),
        rig.fps,
    )


@pytest.mark.parametrize("shares", [(0.15,), (0.35,), (0.8,), (0.3, 0.6)])
@pytest.mark.parametrize("upper", [1.0, 1.35])
@pytest.mark.parametrize("moving", [False, True])
def test_a_twist_bone_without_a_name_is_no_joint(shares, upper, moving):
    offsets = sk.REST_OFFSETS.copy()
    offsets[sk.ELBOWS + sk.KNEES] *= upper
    rig, expected = build(replace(performance(), offsets=offsets), rest="A")
    hidden, names = anonymous(with_twists(rig if moving else rig.at_rest(), expected, shares))
    assert {joint: names[bone] for joint, bone in map_humanoid(hidden).items()} == expected


@pytest.mark.parametrize("sides", ["左{} 右{}", "{}.L {}.R"])
def test_mikumikudance_names(sides):
    rig, bone_map = build(performance(), helpers=True)
    stems = dict(
        zip(
            ["hip", "knee", "ankle", "foot", "collar", "shoulder", "elbow", "wrist"],
            ["足", "ひざ", "足首", "つま先", "肩", "腕", "ひじ", "手首"],
            strict=True,
        )
    )
    expected = {
        f"{side}_{joint}": form.format(stem)
        for side, form in zip(("left", "right"), sides.split(), strict=True)
        for joint, stem in stems.items()
    }
    renamed = {bone_map[joint]: name for joint, name in expected.items()}
    renamed |= {
        f"{old}_twist": name.replace("腕", "腕捩").replace("ひじ", "手捩").replace("足", "足捩")
        for old, name in renamed.items()
    }
    found = map_humanoid(replace(rig, names=tuple(renamed.get(name, f"骨{n}") for n, name in enumerate(rig.names))))
    assert expected.items() <= found.items()


@pytest.mark.parametrize("named", [True, False])
def test_wrists_and_ankles_may_be_end_sites(tmp_path, named):
    source = performance()
    rig, bone_map = build(source, "daz")
    text = as_bvh(rig)
    header, frames = text.split("Frame Time")
    lines, rows, dropped = header.splitlines(), [row.split() for row in frames.splitlines()[1:]], []
    for name in ("rHand", "lHand", "rFoot", "lFoot"):
        at = lines.index(f"JOINT {name}")
        dropped.append(
            sum(
                int(line.split()[1])
                for line in header.split(f"JOINT {name}")[0].splitlines()
                if line.startswith("CHANNELS")
            )
        )
        lines[at : at + 9] = ["End Site", "{", lines[at + 2], "}"]
    values = np.delete(np.array(rows), [column + axis for column in dropped for axis in range(3)], axis=1)
    if not named:
        lines = [
            f"{line.split()[0]} j{n}" if line.startswith(("JOINT", "ROOT")) else line for n, line in enumerate(lines)
        ]
    (tmp_path / "ends.bvh").write_text(
        "\n".join([*lines, "Frame Time" + frames.splitlines()[0], *map(" ".join, values)])
    )
    motion = read_motion(tmp_path / "ends.bvh")
    wanted = rig.heads[:, [rig.names.index(bone_map[sk.JOINT_NAMES[joint]]) for joint in sk.LIMB_JOINTS]]
    assert np.abs(motion.space.from_core(motion.joints[:, sk.LIMB_JOINTS]) - wanted).max() < 0.002

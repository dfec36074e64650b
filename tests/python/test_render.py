import struct
import zlib

import numpy as np
import pytest

import leeway

SMALL = (96, 64)


def red(picture):
    pixels = np.asarray(picture, int)
    return (pixels[..., 0] > pixels[..., 1] + 50) & (pixels[..., 2] >= pixels[..., 1])


def test_a_slice_of_a_ball_has_the_area_that_pythagoras_gives(ball):
    picture = leeway.render(ball, slice_at=("z", 0.6), size=(240, 160))
    assert picture.pixels.shape == (160, 240, 3)
    assert red(picture).sum() * picture.pixel_size**2 == pytest.approx(np.pi * 0.8**2, rel=0.05)


def test_a_robot_and_spheres_are_drawn_together_and_red_where_they_collide(ball, slider):
    picture = leeway.render(ball, slider, [[1.05, 0], [3, 0]], spheres=[0, 2, 0, 0.5], view=(-90, 90), size=SMALL)
    assert (picture.sphere_count, picture.colliding_count) == (3, 1)
    assert picture.least_clearance == pytest.approx(-0.05, abs=2e-5)
    assert red(picture).any()
    assert not red(leeway.render(ball, slider, [3, 0], size=SMALL)).any()
    assert leeway.render(ball, slider, hide=["ball"], size=SMALL).colliding_count == 1
    assert leeway.render(ball, slider, np.empty((0, 2)), spheres=[], size=SMALL).sphere_count == 0


def test_the_saved_file_and_the_notebook_s_image_are_a_png_of_the_pixels(ball, tmp_path):
    picture = leeway.render(ball, size=SMALL)
    picture.save(tmp_path / "ball.png")
    data = (tmp_path / "ball.png").read_bytes()
    assert data == picture._repr_png_() and data[:8] == b"\x89PNG\r\n\x1a\n"
    chunks, at = {}, 8
    while at < len(data):
        end = at + 8 + int.from_bytes(data[at : at + 4], "big")
        assert zlib.crc32(data[at + 4 : end]) == int.from_bytes(data[end : end + 4], "big")
        chunks[data[at + 4 : at + 8]], at = data[at + 8 : end], end + 4
    assert list(chunks) == [b"IHDR", b"IDAT", b"IEND"]
    assert struct.unpack(">II5B", chunks[b"IHDR"]) == (*SMALL, 8, 2, 0, 0, 0)
    assert zlib.decompress(chunks[b"IDAT"]) == b"".join(b"\0" + row.tobytes() for row in picture.pixels)
    with pytest.raises(leeway.ArgumentError, match="PNG"):
        picture.save(tmp_path / "ball.jpg")


def test_an_exception_in_the_progress_function_stops_the_drawing(ball):
    fractions = []

    def stop(fraction):
        fractions.append(fraction)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        leeway.render(ball, size=SMALL, progress=stop)
    assert fractions == [0]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"size": (8, 100000)}, "8 x 100000"),
        ({"size": (-1, 64)}, "-1 x 64"),
        ({"spheres": [[1, 2, 3]]}, r"\[..., 4\]"),
        ({"configs": [0, 0]}, "robot must be"),
        ({"view": (0, 0), "slice_at": ("z", 0)}, "not both"),
        ({"slice_at": ("w", 0)}, "unknown axis"),
        ({"slice_at": "z"}, "an axis and a position"),
        ({"hide": ["nothing"]}, "nothing"),
        ({"env": 1}, "no environment 1"),
    ],
)
def test_bad_arguments_are_named(ball, arguments, words):
    with pytest.raises(leeway.ArgumentError, match=words):
        leeway.render(ball, **arguments)

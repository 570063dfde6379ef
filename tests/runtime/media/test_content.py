import pytest

from facevote.media.content import sniff
from support import refusal


@pytest.mark.parametrize(
    ("name", "head", "content"),
    [
        ("a.txt", b"\xff\xd8\xff\xe0", "picture"),
        ("a.csv", b"P5\n92 112\n255\n", "picture"),
        ("a.mp4", b"\0\0\0\x18ftypheic", "picture"),
        ("a.jpg", b"\0\0\0\x18ftypXAVC", "video"),
        ("a.h264", b"\0\0\0\x01", "video"),
        ("a.gif", b"GIF89a", "animation"),
        ("a.csv", b"P5,Ada\n", None),
        ("a.ts", b"", None),
    ],
)
def test_content_decides_and_no_command_overwrites_media(model, tmp_path, name, head, content):
    (path := tmp_path / name).write_bytes(head)
    assert sniff(path) == content
    assert ("would be lost" in refusal("verify", model, "gone.csv", "-o", path)) == bool(content)

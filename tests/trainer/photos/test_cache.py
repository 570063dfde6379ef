import os
import shutil

from facevote_trainer import Recipe
from facevote_trainer.photos import cache
from facevote_trainer.profiles.classic import Classic


def test_what_another_network_saw_is_not_reused(photos, monkeypatch):
    looked, look, profile = [], cache.look, Classic(Recipe())
    monkeypatch.setattr(cache, "look", lambda *given: looked.append(1) or look(*given))
    for network, looks in ((b"one", 1), (b"one", 1), (b"another", 2)):
        profile.networks = [network]
        cache.FaceCache(photos, profile).look(photos / "s05/1.png")
        assert len(looked) == looks


def test_an_untouched_photo_is_not_read_again_and_a_swapped_one_is(photos, tmp_path, monkeypatch):
    read, fingerprint = [], cache.fingerprint
    path = shutil.copy(photos / "s05/1.png", tmp_path / "1.png")
    monkeypatch.setattr(cache, "fingerprint", lambda x: read.append(1) or fingerprint(x))

    def file_seen():
        faces = cache.FaceCache(tmp_path, Classic(Recipe()))
        (shot,) = faces.look(path)
        faces.prune()
        return shot.faces[0].file

    monkeypatch.setattr(cache, "SETTLED", 3600)
    assert file_seen() == file_seen() and len(read) == 2  # too young to go by its times
    monkeypatch.setattr(cache, "SETTLED", 0)
    first = file_seen()
    assert file_seen() == first and len(read) == 3
    before = path.stat()
    path.write_bytes((photos / "s05/2.png").read_bytes())
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert file_seen() == fingerprint(path) != first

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

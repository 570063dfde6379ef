"""Comparing what a release said with what today's code says."""


def assert_holds(new, old, where=""):
    """All of `old` is in `new`, which may have more keys."""
    if isinstance(old, dict):
        assert isinstance(new, dict), where
        for key, value in old.items():
            assert key in new, f"{where} has lost {key}"
            assert_holds(new[key], value, f"{where}/{key}")
    elif isinstance(old, list):
        assert isinstance(new, list) and len(new) == len(old), f"{where}: {new} was {old}"
        for index, pair in enumerate(zip(new, old)):
            assert_holds(*pair, f"{where}/{index}")
    else:
        assert new == old, f"{where}: {new!r} was {old!r}"

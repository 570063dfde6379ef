"""Reading guest passes. A still view costs nothing, and nor does a door with no passes."""

from collections.abc import Iterator

from facevote.media.pictures import Array, to_grey
from facevote_access.keys import PASS_CODE
from facevote_device.vision.prepared_frame import PreparedFrame
from facevote_device.vision.search import MOVED_LEVELS

MOVED_SHARE = 0.001  # of a thumbnail; a pass of 70 pixels is twice that of a 1080p view
KEEN, STEADY = 0.09, 0.3  # seconds between scans: after a change of pace; in endless movement
KEEN_FOR = 1.5  # seconds
PUT_AWAY = 3.0  # seconds in which a code is looked for and not found


class PassScanner:
    def __init__(self) -> None:
        self.is_wanted = False
        self.in_view: dict[str, float] = {}  # when each was last seen
        self._scanned: Array | None = None  # the thumbnail then
        self._scanned_at = self._moved_at = self._surged_at = float("-inf")
        self._usual_change = 0.0

    def want(self, is_wanted: bool) -> None:
        """Begin or stop scanning. A door that has no guest passes does not scan."""
        self.is_wanted = is_wanted

    def forget(self, code: str) -> None:
        del self.in_view[code]

    def scan(self, prepared: PreparedFrame) -> list[str]:
        """The codes that have come into view. One that stays there is given once."""
        if not self.is_wanted:
            self.in_view = {}
        if not (self.is_wanted and self._is_due(prepared)):
            return []
        now = self._scanned_at = prepared.time
        self._scanned, codes = prepared.small, set(read_codes(prepared.pixels))
        new = sorted(codes - self.in_view.keys())
        recent = {code: seen for code, seen in self.in_view.items() if now - seen < PUT_AWAY}
        self.in_view = recent | dict.fromkeys(codes, now)
        return new

    def _is_due(self, prepared: PreparedFrame) -> bool:
        if (waited := prepared.time - self._scanned_at) < KEEN:
            return False
        before = self._scanned
        change = (
            1.0
            if before is None
            else float((abs(prepared.small - before) > MOVED_LEVELS[1]).mean())
        )
        if change > MOVED_SHARE:
            self._moved_at = prepared.time
            if change > 2 * self._usual_change:
                self._surged_at = prepared.time
        self._usual_change += 0.2 * (min(change, 0.2) - self._usual_change)
        is_stirring = bool(self.in_view) or prepared.time - self._moved_at < KEEN_FOR
        return prepared.time - self._surged_at < KEEN_FOR or (is_stirring and waited >= STEADY)


def read_codes(pixels: Array) -> Iterator[str]:
    import zxingcpp  # a door with no passes never loads it

    only = zxingcpp.BarcodeFormats(zxingcpp.BarcodeFormat.QRCode)
    found = zxingcpp.read_barcodes(to_grey(pixels), only, try_rotate=False)
    return (each.text for each in found if PASS_CODE.fullmatch(each.text))

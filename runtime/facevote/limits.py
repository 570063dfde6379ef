"""Limits on input. Anything past one is refused before memory is spent on it."""

MAX_PIXELS = 120_000_000  # above a 108-megapixel phone photo
MAX_PICTURE_BYTES = 512 * 2**20  # a 48-megapixel 16-bit TIFF is 288 MB
MAX_FACES = 200  # in one picture or frame
MAX_CLAIMS = 10_000_000
MAX_CLAIM_LINE = 65_536  # characters

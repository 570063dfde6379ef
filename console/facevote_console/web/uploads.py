"""Receiving files. An upload that waits for its turn takes one file on disk, and no thread."""

import asyncio
import io
import os
import tempfile
from collections import defaultdict
from contextlib import closing
from typing import IO, Any

from litestar.datastructures import UploadFile
from litestar.types import ASGIApp, Receive, Scope, Send
from litestar.utils.scope.state import ScopeState
from multipart import MultipartError, MultipartSegment, PushMultipartParser  # type: ignore[import-untyped]

from facevote_console.errors import Refused, TooLarge
from facevote_console.limits import MAX_FORM_BYTES
from facevote_console.people.photos import Upload
from facevote_console.storage.folder import Folder
from facevote_console.web.request import ConsoleRequest, as_upload

MAX_PARTS = 1000  # fields and files in one request


def receiving_files(app: ASGIApp) -> ASGIApp:
    """Read the form of each route that takes files.

    Litestar's own reader would keep every text and the first megabyte of every file in memory.
    """

    async def receive_files(scope: Scope, receive: Receive, send: Send) -> None:
        request = ConsoleRequest(scope, receive)
        if not request.route_handler.opt.get("takes_files"):
            return await app(scope, receive, send)
        kind, options = request.content_type
        if kind != "multipart/form-data":
            if request.content_length is None or request.content_length > MAX_FORM_BYTES:
                raise Refused("Send files as multipart/form-data.", "file")
            return await app(scope, receive, send)
        with (
            request.console.lanes.arriving_uploads.take(),
            closing(FormReader(request.site.folder)) as reader,
        ):
            ScopeState.from_scope(scope).form = await reader.read(request, options.get("boundary"))
            request.state.has_files = reader.has_files
            await app(scope, receive, send)

    return receive_files


def with_their_paths(request: ConsoleRequest, field: str) -> list[Upload]:
    """Return a field's files. Each that came in a folder is named by its path, from that folder."""
    files = [each for each in request.fields.getall(field, []) if isinstance(each, UploadFile)]
    return [as_upload(file)._replace(name=file.filename) for file in files]


class FormReader:
    """Reads a multipart form, and stores its files end to end in one file that has no name."""

    def __init__(self, folder: Folder) -> None:
        self.has_files = False
        self._folder = folder
        self._store = tempfile.TemporaryFile(dir=folder.root)  # noqa: SIM115
        self._fields: defaultdict[str, list[str | UploadFile]] = defaultdict(list)
        self._text, self._text_bytes = bytearray(), 0
        self._part: MultipartSegment  # the one that is arriving

    async def read(self, request: ConsoleRequest, boundary: str | None) -> dict[str, Any]:
        """Return the fields as Litestar would: a list only for a name that came more than once."""
        try:
            with PushMultipartParser(boundary or "", max_segment_count=MAX_PARTS) as parser:
                async for chunk in request.stream():
                    await asyncio.to_thread(self._take, parser, chunk)
        except (MultipartError, LookupError):  # the second is for an unknown character set
            raise Refused("What was sent cannot be read, or has too many parts.") from None
        return {name: each if len(each) > 1 else each[0] for name, each in self._fields.items()}

    def close(self) -> None:
        self._store.close()

    def _take(self, parser: PushMultipartParser, chunk: bytes) -> None:
        for piece in parser.parse(chunk):
            if isinstance(piece, MultipartSegment):
                self._part = piece
            elif piece is None:
                self._fields[self._part.name or ""].append(self._finish(self._part))
            elif self._part.filename:
                self._folder.check_room()
                self._store.write(piece)
            else:
                self._text += piece
                self._text_bytes += len(piece)
                if self._text_bytes > MAX_FORM_BYTES:
                    raise TooLarge("That is too much text for one form.")

    def _finish(self, part: MultipartSegment) -> str | UploadFile:
        if not part.filename:
            text, self._text = self._text, bytearray()
            return text.decode(part.charset or "utf-8")
        self.has_files = True
        self._store.flush()
        upload = UploadFile(part.content_type or "text/plain", part.filename)
        upload.file.close()
        upload.file = FilePart(self._store, self._store.tell() - part.size, part.size)  # type: ignore[assignment]
        return upload


class FilePart(io.RawIOBase):
    """A stretch of a file, which reads as a file of its own."""

    def __init__(self, whole: IO[bytes], start: int, size: int) -> None:
        self._whole, self._start, self._size, self._position = whole, start, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        origin = {os.SEEK_SET: 0, os.SEEK_CUR: self._position, os.SEEK_END: self._size}[whence]
        self._position = max(0, origin + offset)
        return self._position

    def readinto(self, buffer: Any) -> int:
        wanted = max(0, min(len(buffer), self._size - self._position))
        data = os.pread(self._whole.fileno(), wanted, self._start + self._position)
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

"""The data folder: where the embedded servers, the models and the secret key live."""

import hashlib
import os
import secrets
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from platformdirs import user_data_path

from memconsole.core.errors import UserError

# PostgreSQL refuses to run as root, and no other account can enter root's own home.
ROOT_HOME = Path("/var/lib/memconsole")
# A Unix socket's path ends at 103 bytes on macOS and 107 on Linux, and the socket's own name takes the rest.
SOCKET_FOLDER_BYTES = 75
DATABASE = "memconsole"


def is_root() -> bool:
    return os.geteuid() == 0


@dataclass(frozen=True)
class Home:
    path: Path

    @classmethod
    def find(cls) -> "Home":
        default = ROOT_HOME if is_root() else user_data_path("memconsole")
        return cls(Path(os.environ.get("MEMCONSOLE_HOME") or default).expanduser().resolve())

    def create(self) -> None:
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise UserError(f"Cannot create {self.path}: {error.strerror}. Set MEMCONSOLE_HOME.") from error

    def folder(self, name: str) -> Path:
        """A subfolder that only its owner can enter."""
        self.create()
        (self.path / name).mkdir(mode=0o700, exist_ok=True)
        return self.path / name

    @property
    def sockets(self) -> Path:
        inside = self.path / "run"
        # Servers and URLs read commas, spaces and the like as syntax.
        if len(bytes(inside)) <= SOCKET_FOLDER_BYTES and quote(str(inside)) == str(inside):
            return inside
        return Path("/tmp") / f"memconsole-{hashlib.sha256(bytes(self.path)).hexdigest()[:16]}"

    def socket_folder(self, name: str) -> Path:
        """A folder for one server's socket, which only its owner can enter."""
        self.create()
        self.sockets.mkdir(mode=0o700, exist_ok=True)
        if self.sockets.is_symlink() or self.sockets.stat().st_uid != os.geteuid():
            raise UserError(
                f"{self.sockets} belongs to another user. Run memconsole as that user, or remove the folder."
            )
        self.sockets.chmod(0o711 if is_root() else 0o700)
        (self.sockets / name).mkdir(mode=0o700, exist_ok=True)
        return self.sockets / name

    @property
    def embedder_record(self) -> Path:
        """Names the embedder that the console was last started with."""
        return self.path / "embedder"

    @property
    def models_socket(self) -> Path:
        return self.sockets / "models" / "socket"

    @property
    def database_url(self) -> str:
        return f"postgresql://{DATABASE}@{quote(str(self.sockets / 'postgres'), safe='')}/{DATABASE}"

    @property
    def redis_socket(self) -> Path:
        return self.sockets / "redis" / "socket"

    def secret_key(self) -> str:
        """Made on first use. Linking a finished file into place lets racing processes agree on one key."""
        path = self.path / "secret-key"
        if not path.exists():
            self.create()
            with tempfile.NamedTemporaryFile("w", dir=self.path) as draft, suppress(FileExistsError):
                draft.write(secrets.token_urlsafe(50))
                draft.flush()
                os.link(draft.name, path)
        return path.read_text()

    def console_url(self) -> str:
        """Where people reach the console: as configured, or where it was last started."""
        started = self.path / "url"
        default = started.read_text() if started.exists() else "http://127.0.0.1:8000"
        return (os.environ.get("MEMCONSOLE_PUBLIC_URL") or default).rstrip("/")

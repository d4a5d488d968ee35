import logging
import traceback


class WithoutErrorText(logging.Formatter):
    """Logs an exception's type and trace but not its message, which may quote a memory."""

    def format(self, record: logging.LogRecord) -> str:
        if not record.exc_info:
            return super().format(record)
        kind, _, trace = record.exc_info
        frames = "".join(traceback.format_tb(trace))
        return f"{self.formatTime(record)} {record.levelname} {record.name}: {kind}\n{frames}"

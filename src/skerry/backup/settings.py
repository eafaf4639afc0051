"""The settings under `backup`."""

import re

from skerry.core.fields import Positive, Section


class BackupSettings(Section, frozen=True):
    repository: str | None = None
    """A directory, or any other place that restic takes, such as `sftp:HOST:/PATH` or
    `s3:https://HOST/BUCKET`. It is made if it is not there. By default it is in the state
    directory."""
    password_file: str | None = None
    """The file whose text is the repository's password. Keep a copy on another machine."""
    environment: dict[str, str] = {}
    """Variables for restic, such as `AWS_ACCESS_KEY_ID`. It also gets those of Skerry's process."""
    options: dict[str, str] = {}
    """What restic takes with `--option`, such as `"sftp.command"` or `"s3.region"`."""
    retry_seconds: Positive = 60
    """For how long restic may go on trying a repository that does not answer, or is locked."""

    def __post_init__(self) -> None:
        if self.repository and not self.password_file:
            raise ValueError("repository needs a password_file")
        # Commands run in any directory, where a relative path would name another place.
        if self.repository and not re.match(r"[/~]|(?!local:[^/])[a-z0-9]+:", self.repository):
            raise ValueError("repository must be an absolute path, or begin as `sftp:` or `s3:` do")
        if self.password_file and not self.password_file.startswith(("/", "~")):
            raise ValueError("password_file must be an absolute path")

"""The SSH host key: one per user, generated on first use."""

import os

import asyncssh

from tableside.rules.errors import RuleError
from tableside.saves.storage.campaign_directory import get_data_directory


def load_host_key() -> asyncssh.SSHKey:
    path = get_data_directory() / "ssh_host_key"
    try:
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            private_key = asyncssh.generate_private_key("ssh-ed25519").export_private_key()
            with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
                file.write(private_key)
        if path.stat().st_mode & 0o077:
            raise RuleError("Other users can read the host key.", f"Run: chmod 600 {path}", code="host_key_exposed")
        return asyncssh.read_private_key(path)
    except OSError as error:
        raise RuleError(
            f"The host key {path} cannot be used: {error.strerror}.", "Set TABLESIDE_HOME.", code="host_key_unusable"
        ) from None
    except asyncssh.KeyImportError:
        raise RuleError(
            f"The host key {path} is damaged.",
            "Delete it, and tell your friends that the fingerprint has changed.",
            code="host_key_damaged",
        ) from None

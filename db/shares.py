"""Links that show one set to whoever has them. Only a hash of each link's token is kept."""

import hashlib
import secrets
from datetime import UTC, datetime
from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, select

from db.schema import pictures, set_members, shares


class Share(NamedTuple):
    id: str
    name: str
    """Of the set."""
    created: str


def add_share(connection: Connection, name: str) -> tuple[Share, str]:
    """A new share and its token, which cannot be had again."""
    token, created = secrets.token_hex(16), datetime.now(UTC).isoformat(timespec="seconds")
    connection.execute(insert(shares).values(token_hash=_hashed(token), name=name, created=created))
    return Share(_hashed(token).hex(), name, created), token


def list_shares(connection: Connection) -> list[Share]:
    rows = connection.execute(select(*shares.c["token_hash", "name", "created"]).order_by(shares.c.created))
    return [Share(token_hash.hex(), name, created) for token_hash, name, created in rows]


def revoke_share(connection: Connection, share_id: str) -> bool:
    """Whether there was such a share."""
    named = [bytes.fromhex(each.id) for each in list_shares(connection) if each.id == share_id]
    return connection.execute(delete(shares).where(shares.c.token_hash.in_(named))).rowcount > 0


def shared_name(connection: Connection, token: str) -> str | None:
    name: str | None = connection.scalar(select(shares.c.name).where(shares.c.token_hash == _hashed(token)))
    return name


def shared_ids(connection: Connection, name: str, only: int | None = None) -> list[int]:
    """The set's pictures as they are now, in the order of their dates."""
    members = (
        select(pictures.c.id).join(set_members).where(set_members.c.name == name, pictures.c.file_count > 0)
    )
    chosen = members if only is None else members.where(pictures.c.id == only)
    return list(connection.scalars(chosen.order_by(pictures.c.taken_from, pictures.c.id)))


def _hashed(token: str) -> bytes:
    return hashlib.sha256(token.encode()).digest()

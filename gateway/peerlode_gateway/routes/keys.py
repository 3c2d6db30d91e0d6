from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Path, Request, Response
from pydantic import Field

from peerlode_core import callers
from peerlode_core.database import Database
from peerlode_gateway.access import CurrentCaller, Scope, keys, needs
from peerlode_gateway.access.keys import CreatedKey, Key
from peerlode_gateway.shapes import Body, Page, Paging, Shape

router = APIRouter(tags=["access"])


class Me(Shape):
    kind: Literal["owner", "key", "oidc", "anonymous"] = Field(description="`owner` on a server without keys.")
    id: str
    name: str
    scopes: list[Scope] = Field(description="Empty if the caller must sign in to do anything.")


class NewKey(Body):
    name: str = Field(min_length=1, max_length=keys.LONGEST_NAME, examples=["library website"])
    scopes: list[Scope] = Field([Scope.READ], min_length=1, description="Each includes `read`, and `admin` them all.")


async def _database(request: Request) -> Database:
    database: Database = request.app.state.database
    return database


Store = Annotated[Database, Depends(_database)]


@router.get("/me")
@needs(None)
async def get_caller(caller: CurrentCaller) -> Me:
    """Who the caller is, and what they may do. A wrong key answers 401."""
    return Me(kind=caller.kind, id=caller.id, name=caller.name, scopes=list(filter(caller.may, Scope)))


@router.post("/keys", status_code=201)
@needs(Scope.ADMIN)
def create_key(database: Store, response: Response, new: NewKey) -> CreatedKey:
    """Makes a key, and shows it this once. From a server's first key on, every caller needs one."""
    response.headers["Cache-Control"] = "no-store"
    return keys.create(database, new.name, new.scopes, callers.signature())


@router.get("/keys")
@needs(Scope.ADMIN)
def list_keys(database: Store, page: Paging) -> Page[Key]:
    """Newest first, revoked ones too."""
    items, cursor = keys.listed(database, page)
    return Page[Key](items=items, next_cursor=cursor)


@router.post("/keys/{key:path}/revoke")
@needs(Scope.ADMIN)
def revoke_key(database: Store, key: Annotated[str, Path(description="The key's id or name.")]) -> Key:
    """When this answers, every replica refuses the key."""
    return keys.revoke(database, key)

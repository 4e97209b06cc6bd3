"""Small documents for the search tests, and ways to put and find them."""

from morrow.search.document import Document

NOTES = {
    "tests": "Run the tests with `make check`, never with bare pytest.",
    "freeze": "Deploys are frozen on Fridays.",
    "staging": "The staging database listens on port 5433.",
    "money": "Prices are stored as integer cents, never as floats.",
    "clock": "Timestamps are kept in UTC and converted in the browser.",
    "photos": "Uploaded photos are shrunk to 2048 pixels and kept in a bucket.",
    "tracker": "Bugs are tracked in the Linear project INGEST.",
    "queue": "Redis must be running before the worker starts.",
    "styles": "Style components with Tailwind classes.",
    "release": "Tagging a version publishes the wheel.",
    "cookies": "Logins use signed cookies so that they can be revoked.",
    "schema": "Never edit an applied migration; add a new one.",
    "logs": "Use structlog for logging, never print.",
    "branches": "Open a pull request from a feature branch.",
    "packages": "Install packages with pnpm.",
}


def document(key, body, *, group="shop", kind="project", description="", title=None):
    return Document(key, group, "1", key if title is None else title, description, body, kind)


def one_liners(count=None, group="shop"):
    return [document(key, text, group=group, description=text) for key, text in list(NOTES.items())[:count]]


def put(index, *documents):
    index.update(documents, [], "v")
    index.embed_pending()
    return index


def found(index, query, groups=("shop",), **options):
    return [hit.key for hit in index.search(query, groups, **options)]


def fitting(index, query):
    return [hit.key for hit in index.search(query, ["shop"]) if hit.fits]

import pytest


@pytest.fixture
def lay(tmp_path):
    """Writes files, given as text or bytes by relative path, into a folder and returns it."""

    def write(files, folder="store"):
        for name, content in files.items():
            path = tmp_path / folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode("utf-8"))
        return tmp_path / folder

    return write

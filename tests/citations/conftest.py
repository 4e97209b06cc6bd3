import pytest

from tests.world import git

SETTINGS = "import os\n\nRETRIES = 3\nTIMEOUT = 30\nHOST = 'localhost'\nPORT = 8000\n"


class Repo:
    def __init__(self, root):
        self.root = root

    def git(self, *words):
        return git(self.root, *words)

    def write(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text, encoding="utf-8")

    def replace(self, path, old, new):
        self.write(path, (self.root / path).read_text(encoding="utf-8").replace(old, new))

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-qm", "Work")


@pytest.fixture
def repo(world):
    """The project, with `TIMEOUT = 30` at line 4 of app/settings.py."""
    made = Repo(world.project)
    made.write("app/settings.py", SETTINGS)
    made.commit()
    return made

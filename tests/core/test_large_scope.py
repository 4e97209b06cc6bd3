"""A save builds on what the last one kept in memory and in the catalog, and must write what a fresh start would."""

import random
import re

from morrow import Memory


def test_changes_to_a_large_scope_leave_git_files_and_index_in_step(world, owner):
    folder = world.root / "memory"
    folder.mkdir()
    for number in range(210):
        (folder / f"n{number}.md").write_text(f"Shelf {number} holds crate {number}")
    owner.import_from(folder)
    (index,) = world.drive.glob("projects/*/MEMORY.md")
    index.write_text(f"{index.read_text()}\nA closing line of the owner's\n")
    chance = random.Random(0)
    with Memory() as other:
        for step in range(20):
            writer = chance.choice([owner, owner, other])
            name = chance.choice(writer.list()).name
            match chance.choice(["save", "edit", "forget", "forget and undo"]):
                case "save":
                    writer.remember(f"Fact {step}", name=f"new{step}", topic=chance.choice(["B", "A"]))
                case "edit":
                    writer.edit(name, f"Changed at step {step}")
                case deletion:
                    writer.forget(name)
                    if "undo" in deletion:
                        writer.undo()
    notes = sorted((owner.show(listed.name) for listed in owner.list()), key=lambda n: (n.topic, n.name))
    assert re.findall(r"/(\w+)\]\]", index.read_text()) == [note.name for note in notes]
    assert index.read_text().endswith("\nA closing line of the owner's\n")
    assert world.is_clean()

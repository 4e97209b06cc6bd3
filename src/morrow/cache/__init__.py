"""What the drive holds, in a form that is quick to read and safe to delete."""

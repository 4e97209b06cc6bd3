"""Running dreams, filing what they propose, and reporting on them."""

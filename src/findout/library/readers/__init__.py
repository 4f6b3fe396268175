"""From bytes to text. A reader that finds no real text says why, and returns nothing."""

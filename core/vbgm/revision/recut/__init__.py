"""Following an old picture's shots into a new cut of it."""

"""What the user gives, parsed once: options, markers, a tune and a temp track."""

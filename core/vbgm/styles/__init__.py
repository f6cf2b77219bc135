"""What each genre sounds like."""

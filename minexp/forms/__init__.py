"""What an applicant gets: her smallest form, its explanation, and the next question."""

"""Human ratings, the review queue, and agreement statistics."""

"""What a fit has to show for itself: the verdict, diagnostics, effects, landscapes, races and lessons."""

"""Plans and policies for a world, and what vetoes them."""

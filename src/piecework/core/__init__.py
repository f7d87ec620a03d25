"""What every family needs: errors, limits, progress, pictures, plane geometry and safe writing."""

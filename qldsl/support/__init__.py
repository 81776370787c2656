"""What every layer shares: kernels' tiers, limits, the budget and wording."""

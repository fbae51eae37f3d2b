"""The search for an additive model: lines, then a curve for each feature, then the products that matter."""

"""What the monitor stores: activity, drift references and findings."""

"""Parts of K2 that can be switched off from a config, to see what each one earns."""

# Each entry becomes a contestant: K2 with these keys changed.
ABLATIONS: dict[str, dict[str, object]] = {
    "no-link-sharing": {"link_sharing": False},
    "no-step-adaptation": {"step_adaptation": 0},
    "no-spare-hidden": {"spare_hidden": 0},
    "no-node-add": {"node_add_prob": 0},
    "no-node-delete": {"node_delete_prob": 0},
    "no-conn-add": {"conn_add_prob": 0},
    "no-conn-delete": {"conn_delete_prob": 0},
}

# The search rows that they run on.
ABLATION_ROWS = ("xor", "double-pole", "multiplexer", "mirror-64")

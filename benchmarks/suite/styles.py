"""Kinds of config file that public neat-python projects use, as changes to base.ini."""

_CAUTIOUS = dict.fromkeys(("conn_add_prob", "conn_delete_prob"), 0.2)

#: The XOR example with tanh, as most game tutorials have it.
TUTORIAL = {"activation_default": "tanh", "activation_options": "tanh"}
#: Sigmoid, three hidden neurons, half of the connections, and fewer changes of structure.
HALF_CONNECTED = {
    **_CAUTIOUS,
    "num_hidden": 3,
    "initial_connection": "partial_direct 0.5",
    "compatibility_weight_coefficient": 0.6,
}
#: Two hidden neurons that everything passes through, and a choice of activations.
MIXED = {
    "activation_default": "tanh",
    "activation_options": "tanh sigmoid relu",
    "activation_mutate_rate": 0.1,
    "num_hidden": 2,
    "initial_connection": "full_nodirect",
    "species_elitism": 1,
    "reset_on_extinction": True,
}
#: Relu, narrow weights, and hardly any change of structure.
STEADY_RELU = {
    "activation_default": "relu",
    "activation_options": "relu",
    **{f"{gene}_min_value": -5.0 for gene in ("weight", "bias")},
    **{f"{gene}_max_value": 5.0 for gene in ("weight", "bias")},
    **dict.fromkeys(("conn_add_prob", "conn_delete_prob"), 0.05),
    **dict.fromkeys(("node_add_prob", "node_delete_prob"), 0.03),
    "compatibility_threshold": 3.1,
    "reset_on_extinction": True,
}
#: Tanh, with weights of up to 300.
WIDE = {
    **TUTORIAL,
    **{f"{gene}_min_value": -300.0 for gene in ("weight", "bias")},
    **{f"{gene}_max_value": 300.0 for gene in ("weight", "bias")},
}
#: Sigmoid, starting with no connections.
UNCONNECTED = {"initial_connection": "unconnected", "compatibility_threshold": 2.5}
RECURRENT = {**TUTORIAL, "feed_forward": False}

"""Templates, from their declarations to their instantiations: [temp]."""

"""What a name means, and who may use it: [basic.lookup], [class.access], [temp.res]."""

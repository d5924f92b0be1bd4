conform_layer(metaops USES conform::core)

// Graphviz, as `placement.laid_out_by` takes it.
export const layOutWith = (viz) => (source, engine) => viz.renderString(source, { format: "json0", engine });

-- The vectors, as users read them.

CREATE VIEW sketch_topology AS
SELECT d.sketch_id, t.adjacent, t.half_cross, t."cross", t.parallel, t.cut, t.tangent, t.contain, t.ellipse_cross
FROM sketch_topology_ids AS d JOIN sketch_topologies AS t ON t.id = d.topology;

CREATE VIEW sketch_vectors AS
SELECT e.sketch_id, t.features, e.embedding
FROM sketch_embeddings AS e
LEFT JOIN sketch_topology_ids AS d ON d.sketch_id = e.sketch_id
LEFT JOIN sketch_topologies AS t ON t.id = d.topology;

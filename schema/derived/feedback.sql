-- Relevance feedback for 'topology', in built-in SQL, so that it works in any tool. Some have no pow() or sqrt().

-- Rocchio: each round that has a relevant sketch moves the query, q = 0.2 q + 0.8 mean(relevant). The recursion walks
-- the rounds in order. It stands in a scalar subquery, so asking for one query costs nothing for the others, and so it
-- hands its eight numbers out as one JSON array.
CREATE VIEW sketch_query_points AS
SELECT query_id,
       json_extract(point, '$[0]') AS adjacent, json_extract(point, '$[1]') AS half_cross,
       json_extract(point, '$[2]') AS "cross", json_extract(point, '$[3]') AS parallel,
       json_extract(point, '$[4]') AS cut, json_extract(point, '$[5]') AS tangent,
       json_extract(point, '$[6]') AS contain, json_extract(point, '$[7]') AS ellipse_cross
FROM (
    SELECT q.id AS query_id, (
        WITH RECURSIVE
        means AS (
            SELECT row_number() OVER (ORDER BY r.round) AS step,
                   avg(t.adjacent) AS a, avg(t.half_cross) AS b, avg(t."cross") AS c, avg(t.parallel) AS d,
                   avg(t.cut) AS e, avg(t.tangent) AS f, avg(t.contain) AS g, avg(t.ellipse_cross) AS h
            FROM sketch_ratings AS r JOIN sketch_topology AS t USING (sketch_id)
            WHERE r.query_id = q.id AND r.relevant
            GROUP BY r.round
        ),
        moved (step, a, b, c, d, e, f, g, h) AS (
            SELECT 0, s.adjacent, s.half_cross, s."cross", s.parallel, s.cut, s.tangent, s.contain, s.ellipse_cross
            UNION ALL
            SELECT m.step, 0.2 * p.a + 0.8 * m.a, 0.2 * p.b + 0.8 * m.b, 0.2 * p.c + 0.8 * m.c, 0.2 * p.d + 0.8 * m.d,
                   0.2 * p.e + 0.8 * m.e, 0.2 * p.f + 0.8 * m.f, 0.2 * p.g + 0.8 * m.g, 0.2 * p.h + 0.8 * m.h
            FROM moved AS p JOIN means AS m ON m.step = p.step + 1
        )
        SELECT json_array(a, b, c, d, e, f, g, h) FROM moved ORDER BY step DESC LIMIT 1
    ) AS point
    FROM sketch_queries AS q
    LEFT JOIN sketch_query_vectors AS v ON v.query_id = q.id
    LEFT JOIN sketch_topology_ids AS d ON d.sketch_id = q.sketch_id
    JOIN sketch_topologies AS s ON s.id = coalesce(v.topology, d.topology)
    GROUP BY q.id -- so that `point` is worked out once, not once for each column
);

-- The k nearest sketches to each query's point. They lie among the k nearest distinct vectors, which are found first.
-- Squares are rounded, so that distances that are equal on paper tie, and go by id.
CREATE VIEW sketch_topology_results AS
SELECT query_id, rank, id, distance,
       max(0.0, 1 - distance / (SELECT value FROM sketch_settings WHERE name = 'topology_threshold')) AS similarity
FROM (
    SELECT query_id, rank, id, (
        WITH RECURSIVE newton (root) AS (
            SELECT square + 1.0
            UNION ALL SELECT (root + square / root) / 2 FROM newton WHERE square > 0 AND (root + square / root) / 2 < root
        )
        SELECT min(root) * (square > 0) FROM newton
    ) AS distance
    FROM (
        SELECT n.query_id, n.k, n.square, d.sketch_id AS id,
               row_number() OVER (PARTITION BY n.query_id ORDER BY n.square, d.sketch_id) AS rank
        FROM (
            SELECT query_id, k, topology, square, rank() OVER (PARTITION BY query_id ORDER BY square) AS place
            FROM (
                SELECT p.query_id, q.k, t.id AS topology,
                       round((t.adjacent - p.adjacent) * (t.adjacent - p.adjacent)
                           + (t.half_cross - p.half_cross) * (t.half_cross - p.half_cross)
                           + (t."cross" - p."cross") * (t."cross" - p."cross")
                           + (t.parallel - p.parallel) * (t.parallel - p.parallel)
                           + (t.cut - p.cut) * (t.cut - p.cut)
                           + (t.tangent - p.tangent) * (t.tangent - p.tangent)
                           + (t.contain - p.contain) * (t.contain - p.contain)
                           + (t.ellipse_cross - p.ellipse_cross) * (t.ellipse_cross - p.ellipse_cross), 10) AS square
                FROM sketch_query_points AS p
                JOIN sketch_queries AS q ON q.id = p.query_id
                CROSS JOIN sketch_topologies AS t
                WHERE EXISTS (SELECT 1 FROM sketch_topology_ids WHERE topology = t.id)
            )
        ) AS n
        CROSS JOIN sketch_topology_ids AS d ON d.topology = n.topology
        WHERE n.place <= n.k
    )
    WHERE rank <= k
);

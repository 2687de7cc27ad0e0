-- Relevance feedback for 'topology', in built-in SQL, so that it works in any tool. Some have no pow() or sqrt().

-- Rocchio: each round that has a relevant sketch moves the query, q = 0.2 q + 0.8 mean(relevant). So a round's mean
-- weighs 0.8 × 0.2^age, where its age is the number of such rounds after it, and the start weighs what is left of 1.
-- 0.2^age is written 2^age × 10^-age. The sum stands in a scalar subquery, so that asking for one query costs nothing
-- for the others, and so it hands its eight numbers out as one JSON array.
CREATE VIEW sketch_query_points AS
SELECT query_id,
       json_extract(point, '$[0]') AS adjacent, json_extract(point, '$[1]') AS half_cross,
       json_extract(point, '$[2]') AS "cross", json_extract(point, '$[3]') AS parallel,
       json_extract(point, '$[4]') AS cut, json_extract(point, '$[5]') AS tangent,
       json_extract(point, '$[6]') AS contain, json_extract(point, '$[7]') AS ellipse_cross
FROM (
    SELECT q.id AS query_id, (
        SELECT json_array(s.adjacent * (1 - total(w)) + total(w * a), s.half_cross * (1 - total(w)) + total(w * b),
                          s."cross" * (1 - total(w)) + total(w * c), s.parallel * (1 - total(w)) + total(w * d),
                          s.cut * (1 - total(w)) + total(w * e), s.tangent * (1 - total(w)) + total(w * f),
                          s.contain * (1 - total(w)) + total(w * g), s.ellipse_cross * (1 - total(w)) + total(w * h))
        FROM (
            SELECT *, 0.8 * (1 << min(age, 60)) * CAST('1e-' || age AS REAL) AS w
            FROM (
                SELECT row_number() OVER (ORDER BY r.round DESC) - 1 AS age,
                       avg(t.adjacent) AS a, avg(t.half_cross) AS b, avg(t."cross") AS c, avg(t.parallel) AS d,
                       avg(t.cut) AS e, avg(t.tangent) AS f, avg(t.contain) AS g, avg(t.ellipse_cross) AS h
                FROM sketch_ratings AS r JOIN sketch_topology AS t USING (sketch_id)
                WHERE r.query_id = q.id AND r.relevant
                GROUP BY r.round
            )
        )
    ) AS point
    FROM sketch_queries AS q
    LEFT JOIN sketch_query_vectors AS v ON v.query_id = q.id
    LEFT JOIN sketch_topology_ids AS d ON d.sketch_id = q.sketch_id
    JOIN sketch_topologies AS s ON s.id = coalesce(v.topology, d.topology)
    GROUP BY q.id -- so that `point` is worked out once, not once for each column
);

-- The k nearest sketches to each query's point. They lie among the k nearest distinct vectors, which are found first.
-- To spare sorting them all, only those within `reach` are ranked: as far as the 100th nearest of a sample.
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
            SELECT query_id, k, topology, round(square, 10) AS square,
                   rank() OVER (PARTITION BY query_id ORDER BY round(square, 10)) AS place
            FROM (
                SELECT p.query_id, p.k, p.reach, t.id AS topology,
                       (t.adjacent - p.adjacent) * (t.adjacent - p.adjacent)
                       + (t.half_cross - p.half_cross) * (t.half_cross - p.half_cross)
                       + (t."cross" - p."cross") * (t."cross" - p."cross")
                       + (t.parallel - p.parallel) * (t.parallel - p.parallel)
                       + (t.cut - p.cut) * (t.cut - p.cut)
                       + (t.tangent - p.tangent) * (t.tangent - p.tangent)
                       + (t.contain - p.contain) * (t.contain - p.contain)
                       + (t.ellipse_cross - p.ellipse_cross) * (t.ellipse_cross - p.ellipse_cross) AS square
                FROM (
                    SELECT p.*, q.k, 1e-9 + coalesce((
                        SELECT (t.adjacent - p.adjacent) * (t.adjacent - p.adjacent)
                               + (t.half_cross - p.half_cross) * (t.half_cross - p.half_cross)
                               + (t."cross" - p."cross") * (t."cross" - p."cross")
                               + (t.parallel - p.parallel) * (t.parallel - p.parallel)
                               + (t.cut - p.cut) * (t.cut - p.cut)
                               + (t.tangent - p.tangent) * (t.tangent - p.tangent)
                               + (t.contain - p.contain) * (t.contain - p.contain)
                               + (t.ellipse_cross - p.ellipse_cross) * (t.ellipse_cross - p.ellipse_cross) AS square
                        FROM sketch_topologies AS t
                        WHERE q.k <= 100 AND t.id <= 8000
                            AND EXISTS (SELECT 1 FROM sketch_topology_ids WHERE topology = t.id)
                        ORDER BY square LIMIT 1 OFFSET 99
                    ), 1e99) AS reach
                    FROM sketch_query_points AS p JOIN sketch_queries AS q ON q.id = p.query_id
                    GROUP BY p.query_id -- so that `reach` is worked out once
                ) AS p
                CROSS JOIN sketch_topologies AS t
            ) AS near
            WHERE square <= reach AND EXISTS (SELECT 1 FROM sketch_topology_ids WHERE topology = near.topology)
        ) AS n
        CROSS JOIN sketch_topology_ids AS d ON d.topology = n.topology
        WHERE n.place <= n.k
    )
    WHERE rank <= k
);

-- What changed? Each subnet's median in the last hour against the day before it.
WITH minute >= now() - INTERVAL 1 HOUR AS recent
SELECT
    node,
    subnet,
    round(1000 * quantileTDigestMergeIf(0.5)(flow_rtts, NOT recent), 2) AS before_ms,
    round(1000 * quantileTDigestMergeIf(0.5)(flow_rtts, recent), 2) AS now_ms,
    round(now_ms - before_ms, 2) AS added_ms
FROM pping_minutes
WHERE minute >= now() - INTERVAL 25 HOUR
GROUP BY node, subnet
HAVING sumIf(flows, recent) >= 10 AND sumIf(flows, NOT recent) >= 10 AND added_ms > 0
ORDER BY added_ms DESC
LIMIT 20

// A shortest path from the first vertex to the last.
import java.io.*;
import java.util.*;

public class Paths {
    public static void main(String[] args) throws IOException {
        StreamTokenizer in = new StreamTokenizer(new BufferedInputStream(System.in));
        int n = next(in), m = next(in);
        List<List<int[]>> edges = new ArrayList<>();
        for (int i = 0; i < n; i++) edges.add(new ArrayList<>());
        for (int i = 0; i < m; i++) edges.get(next(in) - 1).add(new int[] {next(in) - 1, next(in)});
        long[] distance = new long[n];
        int[] before = new int[n];
        Arrays.fill(distance, 1, n, Long.MAX_VALUE);
        Arrays.fill(before, -1);
        PriorityQueue<long[]> queue = new PriorityQueue<>((a, b) -> Long.compare(a[0], b[0]));
        queue.add(new long[] {0, 0});
        while (!queue.isEmpty()) {
            long[] top = queue.poll();
            int from = (int) top[1];
            if (top[0] > distance[from]) continue;
            for (int[] edge : edges.get(from)) {
                if (top[0] + edge[1] >= distance[edge[0]]) continue;
                distance[edge[0]] = top[0] + edge[1];
                before[edge[0]] = from;
                queue.add(new long[] {distance[edge[0]], edge[0]});
            }
        }
        Deque<Integer> path = new ArrayDeque<>();
        for (int at = n - 1; at >= 0; at = before[at]) path.push(at + 1);
        System.out.println(distance[n - 1]);
        for (int vertex : path) System.out.print(vertex + " ");
    }

    static int next(StreamTokenizer in) throws IOException {
        in.nextToken();
        return (int) in.nval;
    }
}

// A shortest path from the first vertex to the last.
#include <bits/stdc++.h>
using namespace std;
using ll = long long;

int main() {
    ios::sync_with_stdio(false);
    cin.tie(nullptr);
    int n, m;
    cin >> n >> m;
    vector<vector<pair<int, ll>>> edges(n);
    for (int i = 0; i < m; i++) {
        int a, b;
        ll weight;
        cin >> a >> b >> weight;
        edges[a - 1].push_back({b - 1, weight});
    }
    vector<ll> distance(n, LLONG_MAX);
    vector<int> before(n, -1);
    priority_queue<pair<ll, int>, vector<pair<ll, int>>, greater<>> queue;
    distance[0] = 0;
    queue.push({0, 0});
    while (!queue.empty()) {
        auto [length, from] = queue.top();
        queue.pop();
        if (length > distance[from]) continue;
        for (auto [to, weight] : edges[from]) {
            if (length + weight >= distance[to]) continue;
            distance[to] = length + weight;
            before[to] = from;
            queue.push({distance[to], to});
        }
    }
    vector<int> path;
    for (int at = n - 1; at >= 0; at = before[at]) path.push_back(at + 1);
    reverse(path.begin(), path.end());
    cout << distance[n - 1] << '\n';
    for (int vertex : path) cout << vertex << ' ';
    cout << '\n';
}

// Asks for a route through the JSON gateway, then steers two agents with one batch a tick. It needs
// no packages.
//
//   dotnet run --project client_examples/csharp [SERVER [MAP START GOAL]]
//
// SIGNPOST_TOKEN gives a token. For https with a private authority, set SSL_CERT_FILE.
using System.Net.Http.Json;
using System.Text.Json;

string server = args.Length > 0 ? args[0] : "http://127.0.0.1:7071";
var (map, start, goal) = args.Length > 3 ? (args[1], args[2], args[3]) : ("demo-level", "spawn", "flag");

// .NET would otherwise follow http_proxy even to loopback.
var handler = new HttpClientHandler { UseProxy = !new Uri(server).IsLoopback };
using var http = new HttpClient(handler) { Timeout = TimeSpan.FromSeconds(10) };
if (Environment.GetEnvironmentVariable("SIGNPOST_TOKEN") is { Length: > 0 } token)
    http.DefaultRequestHeaders.Authorization = new("Bearer", token);

try
{
    var route = await Call<Route>("FullPath", new { map, start = new { name = start }, goal = new { name = goal } });
    // "No route" is an answer, not an HTTP error.
    if (route.NodeIds.Length == 0) throw new HttpRequestException($"{route.Outcome} {route.Detail}");
    Console.WriteLine($"{string.Join(" ", route.NodeIds)} costs {route.Cost}");

    long[] agents = [route.NodeIds[0], route.NodeIds[^1]];
    long[] goals = [agents[1], agents[0]];
    for (int tick = 0; ; tick++)
    {
        var hops = await Call<Hops>("BatchNextHop", new { map, starts = agents, goals });
        if (!hops.Outcomes.Contains("OUTCOME_FOUND"))
        {
            Console.WriteLine($"After {tick} ticks: {string.Join(", ", hops.Outcomes)}");
            return 0;
        }
        agents = hops.NextIds;
    }
}
catch (Exception error) when (error is HttpRequestException or JsonException or TaskCanceledException)
{
    Console.Error.WriteLine(error.Message);
    return 1;
}

// The web defaults read the 64-bit ids that replies have as strings.
async Task<Reply> Call<Reply>(string method, object request)
{
    using var response = await http.PostAsJsonAsync($"{server}/signpost.v1.PathService/{method}", request);
    if (response.IsSuccessStatusCode) return (await response.Content.ReadFromJsonAsync<Reply>())!;
    var failure = await response.Content.ReadFromJsonAsync<Failure>();
    throw new HttpRequestException($"{failure?.Code}: {failure?.Message}");
}

record Route(string Outcome, double Cost, long[] NodeIds, string Detail);
record Hops(string[] Outcomes, long[] NextIds);
record Failure(string Code, string Message);

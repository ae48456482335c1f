// A game's tick loop without the game: two agents swap places. It prints where they are at each tick.
//
//   dotnet run --project client_examples/unity/TickLoop [SERVER [MAP X,Y,Z X,Y,Z]]
//
// SIGNPOST_TOKEN gives a token.
using System.Text.Json;
using Signpost;
using Point = (double X, double Y, double Z);

const double StepLength = 0.5;

string server = args.Length > 0 ? args[0] : "http://127.0.0.1:7071";
var (map, here, there) = args.Length > 3 ? (args[1], args[2], args[3]) : ("demo-dungeon", "2,2,0", "45,21,0");

var json = new JsonSerializerOptions { IncludeFields = true };
using var client = new SignpostClient(
    server, request => JsonSerializer.Serialize(request, json),
    (text, type) => JsonSerializer.Deserialize(text, type, json),
    Environment.GetEnvironmentVariable("SIGNPOST_TOKEN"));
var crowd = new Crowd(client, map);
crowd.Agents.Add(new Agent { Position = Parse(here), Goal = Parse(there) });
crowd.Agents.Add(new Agent { Position = Parse(there), Goal = Parse(here) });

using var ticks = new PeriodicTimer(TimeSpan.FromSeconds(1.0 / 60));
while (crowd.Agents.Any(agent => agent.Outcome == null || agent.IsWalking))
{
    await ticks.WaitForNextTickAsync();
    try
    {
        crowd.Tick();
    }
    catch (SignpostException error)
    {
        Console.Error.WriteLine(error.Message);
        return 1;
    }
    foreach (Agent agent in crowd.Agents.Where(agent => agent.IsWalking))
        agent.Position = agent.Link is { leap: true } ? agent.Target : StepTowards(agent.Position, agent.Target);
    Console.WriteLine(string.Join(" ", crowd.Agents.Select(agent => Format(agent.Position))));
}
Console.WriteLine(string.Join(", ", crowd.Agents.Select(agent => agent.Outcome)));
return 0;

static Point StepTowards(Point from, Point to)
{
    var (x, y, z) = (to.X - from.X, to.Y - from.Y, to.Z - from.Z);
    double share = StepLength / Math.Sqrt(x * x + y * y + z * z);
    return share >= 1 ? to : (from.X + share * x, from.Y + share * y, from.Z + share * z);
}

static Point Parse(string text)
{
    double[] numbers = [.. text.Split(',').Select(double.Parse)];
    return (numbers[0], numbers[1], numbers[2]);
}

static string Format(Point point) => $"{point.X:0.###},{point.Y:0.###},{point.Z:0.###}";

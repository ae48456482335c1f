using System;
using System.Net.Http;
using System.Net.Http.Headers;
using System.Text;
using System.Threading.Tasks;

namespace Signpost
{
    public sealed class SignpostException : Exception
    {
        public SignpostException(string code, string message, Exception cause = null)
            : base($"{code}: {message}", cause) => Code = code;

        // Such as "not_found". It is "unavailable" if no server answered.
        public string Code { get; }
    }

    // Makes calls as JSON over HTTP/1.1, since Unity has no HTTP/2 for gRPC. Keep one client, so
    // that its connection is used again.
    public sealed class SignpostClient : IDisposable
    {
        readonly HttpClient http;
        readonly Func<object, string> toJson;
        readonly Func<string, Type, object> fromJson;

        // .NET Standard has no System.Text.Json, so the caller brings a JSON library. In Unity, pass
        // JsonUtility.ToJson and JsonUtility.FromJson.
        public SignpostClient(string server, Func<object, string> toJson,
                              Func<string, Type, object> fromJson, string token = null)
        {
            this.toJson = toJson;
            this.fromJson = fromJson;
            var address = new Uri(server.TrimEnd('/') + "/");
            // .NET would otherwise follow http_proxy even to loopback.
            http = new HttpClient(new HttpClientHandler { UseProxy = !address.IsLoopback })
            {
                BaseAddress = address,
                Timeout = TimeSpan.FromSeconds(5),
            };
            if (!string.IsNullOrEmpty(token))
                http.DefaultRequestHeaders.Authorization = new AuthenticationHeaderValue("Bearer", token);
        }

        // `method` is such as "PathService/Steer". A call that fails throws a SignpostException.
        public async Task<Reply> CallAsync<Reply>(string method, object request)
        {
            using var body = new StringContent(toJson(request), Encoding.UTF8, "application/json");
            using HttpResponseMessage response = await PostAsync(method, body).ConfigureAwait(false);
            string text = await response.Content.ReadAsStringAsync().ConfigureAwait(false);
            // A proxy's own errors are not JSON.
            if (response.Content.Headers.ContentType?.MediaType != "application/json")
                throw new SignpostException("unavailable", $"HTTP {(int)response.StatusCode}: {text}");
            if (response.IsSuccessStatusCode) return (Reply)fromJson(text, typeof(Reply));
            var failure = (Failure)fromJson(text, typeof(Failure));
            throw new SignpostException(failure.code, failure.message);
        }

        public void Dispose() => http.Dispose();

        async Task<HttpResponseMessage> PostAsync(string method, HttpContent body)
        {
            try
            {
                return await http.PostAsync("signpost.v1." + method, body).ConfigureAwait(false);
            }
            catch (HttpRequestException error)
            {
                throw new SignpostException("unavailable", error.Message, error);
            }
            catch (OperationCanceledException error)
            {
                throw new SignpostException("deadline_exceeded", "the server did not answer in time", error);
            }
        }
    }
}

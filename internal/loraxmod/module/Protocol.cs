using System.Collections.Generic;
using System.Linq;
using System.Runtime.Serialization.Json;
using System.Text;
using System.Xml;

namespace LoraxMod
{
    // A request to `paddock-syntax serve`, which is a JSON object on one line.
    sealed class Request
    {
        readonly StringBuilder json = new StringBuilder("{\"command\":");

        public Request(string command) { AppendString(command); }

        public Request With(string name, string value)
        {
            if (value != null) AppendName(name).AppendString(value);
            return this;
        }

        public Request With(string name, bool value)
        {
            AppendName(name).json.Append(value ? "true" : "false");
            return this;
        }

        public Request With(string name, IEnumerable<string> values)
        {
            AppendName(name).json.Append('[');
            string separator = "";
            foreach (string value in values)
            {
                json.Append(separator);
                AppendString(value ?? "");
                separator = ",";
            }
            json.Append(']');
            return this;
        }

        // Half of a surrogate pair becomes U+FFFD, which has the same length, so offsets stay right.
        public byte[] ToLine() { return Encoding.UTF8.GetBytes(json + "}\n"); }

        Request AppendName(string name)
        {
            json.Append(",\"").Append(name).Append("\":");
            return this;
        }

        void AppendString(string value)
        {
            json.Append('"');
            foreach (char c in value)
            {
                if (c == '\n') json.Append("\\n");
                else if (c < ' ' || c == '"' || c == '\\') json.Append("\\u").Append(((int)c).ToString("x4"));
                else json.Append(c);
            }
            json.Append('"');
        }
    }

    // A value in a JSON reply. ConvertFrom-Json would turn some strings into dates, and
    // Windows PowerShell lacks System.Text.Json.
    sealed class Json
    {
        readonly List<Json> items = new List<Json>();

        Json() { }

        // The name of an object's member.
        public string Name { get; private set; }
        // A string, number or Boolean as text. It is null for null.
        public string Text { get; private set; }
        // An array's items, or an object's members in order.
        public IEnumerable<Json> Items { get { return items; } }
        public string[] Texts { get { return items.Select(item => item.Text).ToArray(); } }
        public int Number { get { return XmlConvert.ToInt32(Text); } }
        public bool IsTrue { get { return Text == "true"; } }
        public bool IsEmpty { get { return Text == null && items.Count == 0; } }

        // An absent member reads like null.
        public Json this[string name] { get { return items.Find(item => item.Name == name) ?? new Json(); } }

        public static Json Parse(byte[] bytes) { return Parse(bytes, bytes.Length); }

        public static Json Parse(byte[] bytes, int length)
        {
            // The reader takes these two characters only as escapes.
            string text = Encoding.UTF8.GetString(bytes, 0, length).Replace("\uFFFE", "\\uFFFE").Replace("\uFFFF", "\\uFFFF");
            using (XmlReader reader = JsonReaderWriterFactory.CreateJsonReader(Encoding.UTF8.GetBytes(text), XmlDictionaryReaderQuotas.Max))
            {
                reader.MoveToContent();
                return Read(reader);
            }
        }

        // The reader shows each value as an element with the attribute "type".
        static Json Read(XmlReader reader)
        {
            var value = new Json { Name = reader.GetAttribute("item") ?? reader.LocalName };
            string type = reader.GetAttribute("type");
            if (type != "object" && type != "array")
            {
                string text = reader.ReadElementContentAsString();
                value.Text = type == "null" ? null : text;
                return value;
            }
            reader.ReadStartElement();
            while (reader.IsStartElement()) value.items.Add(Read(reader));
            reader.ReadEndElement();
            return value;
        }
    }
}

using System;
using System.Collections.Generic;
using System.Threading.Tasks;

namespace LoraxMod
{
    // A source to give to a Parser's Extract methods, which are what parse it.
    public sealed class Tree
    {
        internal readonly string Source;

        internal Tree(string source)
        {
            Source = source ?? "";
            SourceFile.CheckLength(Source.Length, "The code");
        }
    }

    // Parses one language.
    public sealed class Parser : IDisposable
    {
        readonly string ownSchema; // the text of the user's node-types.json, or null
        SchemaReader schema;

        internal Parser(string language, string schemaPath)
        {
            LanguageName = language;
            if (!string.IsNullOrEmpty(schemaPath)) ownSchema = SourceFile.Read(schemaPath);
        }

        // Unlike the constructor, this fails at once if the language or the schema is unusable.
        internal static Parser Checked(string language, string schemaPath)
        {
            var parser = new Parser(language, schemaPath);
            parser.ExtractAll(parser.Parse(""));
            return parser;
        }

        public static Task<Parser> CreateAsync(string language, string schemaPath = null) { return Task.FromResult(Checked(language, schemaPath)); }

        public SchemaReader Schema { get { return schema ?? (schema = new SchemaReader(LanguageName, ownSchema)); } }
        public string LanguageName { get; private set; }

        public Tree Parse(string code) { return new Tree(code); }
        public Tree ParseFile(string filePath) { return new Tree(SourceFile.Read(filePath)); }

        // With the user's schema, the children are only those of the types that it lists.
        public ExtractedNode ExtractAll(Tree tree, bool recurse = false)
        {
            byte[] reply = SyntaxProcess.Ask(NewRequest("parse", tree).With("recurse", recurse));
            return NodeTable.Read(reply, tree.Source, type => ownSchema == null || Schema.HasNodeType(type))[0];
        }

        public List<ExtractedNode> ExtractByType(Tree tree, string[] nodeTypes)
        {
            return NodeTable.Read(SyntaxProcess.Ask(NewRequest("find", tree).With("types", nodeTypes)), tree.Source, type => true);
        }

        public DiffResult Diff(string oldCode, string newCode, bool includeFullText = false)
        {
            Request request = NewRequest("diff", Parse(oldCode)).With("new_source", Parse(newCode).Source).With("full_text", includeFullText);
            return new DiffResult(Json.Parse(SyntaxProcess.Ask(request)));
        }

        public DiffResult DiffFiles(string oldPath, string newPath, bool includeFullText = false)
        {
            return Diff(SourceFile.Read(oldPath), SourceFile.Read(newPath), includeFullText);
        }

        public void Dispose() { SyntaxProcess.EndIdle(); }

        Request NewRequest(string command, Tree tree)
        {
            return new Request(command).With("language", LanguageName).With("schema", ownSchema).With("source", tree.Source);
        }
    }
}

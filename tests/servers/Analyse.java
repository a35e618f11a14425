import java.io.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import javax.xml.parsers.DocumentBuilderFactory;
import org.apache.lucene.analysis.*;
import org.apache.lucene.analysis.custom.CustomAnalyzer;
import org.apache.lucene.analysis.miscellaneous.PerFieldAnalyzerWrapper;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.*;
import org.apache.lucene.search.*;
import org.apache.lucene.search.BooleanClause.Occur;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.util.QueryBuilder;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;

/**
 * Answers lines with tabs between their cells. For "SCHEMA TEXT" it gives the tokens under the first field type, and
 * for "SCHEMA MUST|SHOULD QUERY DOCUMENT..." the numbers of the documents found, best first.
 */
public class Analyse {
    final Map<String, Analyzer> indexing = new LinkedHashMap<>(), asking = new LinkedHashMap<>();
    final List<String> fields = new ArrayList<>();  // their types

    public static void main(String[] arguments) throws Exception {
        var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        var output = new PrintStream(System.out, true, StandardCharsets.UTF_8);
        var schemas = new HashMap<String, Analyse>();
        for (String line; (line = input.readLine()) != null; ) {
            String[] request = line.split("\t");
            if (!schemas.containsKey(request[0])) schemas.put(request[0], new Analyse(Path.of(request[0])));
            var schema = schemas.get(request[0]);
            output.println(request.length == 2 ? schema.tokens(request[1]) : schema.search(request));
        }
    }

    Analyse(Path path) throws Exception {
        var schema = DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(path.toFile());
        for (var element : elements(schema.getElementsByTagName("analyzer"))) {
            String type = ((Element) element.getParentNode()).getAttribute("name"), use = element.getAttribute("type");
            var analyser = load(path.getParent(), element);
            if (!use.equals("query")) indexing.put(type, analyser);
            if (!use.equals("index")) asking.put(type, analyser);
        }
        for (var field : elements(schema.getElementsByTagName("field"))) fields.add(field.getAttribute("type"));
    }

    StringJoiner tokens(String text) throws IOException {
        var tokens = new StringJoiner(" ");
        try (TokenStream stream = indexing.values().iterator().next().tokenStream("text", text)) {
            var term = stream.addAttribute(CharTermAttribute.class);
            stream.reset();
            while (stream.incrementToken()) tokens.add(term.toString());
            stream.end();
        }
        return tokens;
    }

    /** As the printed query does, it needs the first field and ranks by all. */
    StringJoiner search(String[] request) throws IOException {
        var directory = new ByteBuffersDirectory();
        try (var writer = new IndexWriter(directory, new IndexWriterConfig(new PerFieldAnalyzerWrapper(null, indexing)))) {
            for (String text : Arrays.copyOfRange(request, 3, request.length)) {
                writer.addDocument(fields.stream().map(field -> new TextField(field, text, TextField.Store.NO)).toList());
            }
        }
        var query = new BooleanQuery.Builder();
        for (String field : fields) {
            boolean finds = field.equals(fields.get(0));
            var operator = finds ? Occur.valueOf(request[1]) : Occur.SHOULD;
            var clause = new QueryBuilder(asking.get(field)).createBooleanQuery(field, request[2], operator);
            query.add(clause, finds ? Occur.MUST : Occur.SHOULD);
        }
        var found = new StringJoiner(" ");
        for (var hit : new IndexSearcher(DirectoryReader.open(directory)).search(query.build(), 100).scoreDocs) {
            found.add(String.valueOf(hit.doc));
        }
        return found;
    }

    /** Solr resolves "solr.NameFilterFactory" to Lucene's factory of that name, and hands it the other attributes. */
    static Analyzer load(Path folder, Element analyser) throws IOException {
        var builder = CustomAnalyzer.builder(folder);
        for (var step : elements(analyser.getChildNodes())) {
            var settings = new HashMap<String, String>();
            var attributes = step.getAttributes();
            for (int j = 0; j < attributes.getLength(); j++) {
                settings.put(attributes.item(j).getNodeName(), attributes.item(j).getNodeValue());
            }
            String name = settings.remove("class").replaceAll("^solr\\.(\\w+)(Tokenizer|Filter)Factory$", "$1");
            if (step.getTagName().equals("tokenizer")) builder.withTokenizer(name, settings);
            else builder.addTokenFilter(name, settings);
        }
        return builder.build();
    }

    static List<Element> elements(NodeList nodes) {
        var found = new ArrayList<Element>();
        for (int i = 0; i < nodes.getLength(); i++) if (nodes.item(i) instanceof Element element) found.add(element);
        return found;
    }
}

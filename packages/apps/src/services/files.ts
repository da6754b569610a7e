import { firstLines, SandboxLocalFileSystem, tool } from "@are-sim/core";
import * as z from "zod";

const documentRequest = z.object({
  file_path: z.string(),
  max_lines: z.int().nullable().default(20).describe("Pass null or 0 to read all."),
});

/** The sandbox, with a `read_document` that also reads PDF, Word and Excel files. */
export class Files extends SandboxLocalFileSystem {
  @tool({
    description: "Read the first lines of a document as text. It takes .pdf, .docx, .xlsx and any text file.",
    operation: "read",
    input: documentRequest,
  })
  override async readDocument(args: z.input<typeof documentRequest>): Promise<string> {
    const { file_path, max_lines } = documentRequest.parse(args);
    const bytes = this.bytesOf(file_path);
    const { documentText } = await import("./documents.ts");
    return firstLines((await documentText(file_path, bytes)) ?? this.textOf(file_path), max_lines);
  }
}

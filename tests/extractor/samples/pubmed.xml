<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD PubMedArticle//EN" "pubmed.dtd">
<PubmedArticleSet>
<PubmedArticle><MedlineCitation><PMID Version="1">101</PMID><Article>
<Journal><JournalIssue><PubDate><MedlineDate>2020 Jan-Feb</MedlineDate></PubDate></JournalIssue><Title>Reef Studies</Title></Journal>
<ArticleTitle>Reef recovery after <i>bleaching</i></ArticleTitle>
<Abstract><AbstractText Label="AIM">Corals return.</AbstractText><AbstractText>Slowly.</AbstractText></Abstract>
<AuthorList><Author><LastName>Brandvold</LastName><ForeName>Zoë</ForeName><Identifier Source="ORCID">0000000218250097</Identifier>
<AffiliationInfo><Affiliation>Reef Lab. Electronic address: wlin@kelp.example.</Affiliation></AffiliationInfo>
<AffiliationInfo><Affiliation>Atoll Unit</Affiliation></AffiliationInfo></Author>
<Author ValidYN="N"><LastName>Lim</LastName></Author>
<Author><LastName>Lin</LastName><ForeName>Wei</ForeName><AffiliationInfo><Affiliation>Kelp Centre</Affiliation></AffiliationInfo></Author>
</AuthorList></Article></MedlineCitation>
<PubmedData><ArticleIdList><ArticleId IdType="doi">10.5555/reef.1</ArticleId><ArticleId IdType="pmc">PMC7</ArticleId></ArticleIdList>
<ReferenceList><Reference><ArticleIdList><ArticleId IdType="pubmed">102</ArticleId><ArticleId IdType="doi">10.5555/kelp.2</ArticleId></ArticleIdList></Reference></ReferenceList>
</PubmedData></PubmedArticle>
<PubmedBookArticle><BookDocument><PMID>102</PMID><Book><BookTitle>Kelp forests</BookTitle><PubDate><Year>2019</Year></PubDate>
<AuthorList Type="editors"><Author><LastName>Voss</LastName></Author></AuthorList></Book></BookDocument></PubmedBookArticle>
<DeleteCitation><PMID>9</PMID></DeleteCitation>
</PubmedArticleSet>

<?xml version="1.0" encoding="ISO-8859-1"?>
<!DOCTYPE dblp SYSTEM "dblp.dtd">
<dblp>
<article mdate="2021-01-01" key="journals/reef/BrandvoldL20">
<author orcid="0000-0002-1825-0097">Zo&euml; Brandvold</author>
<author>Wei Lin 0002</author>
<title>Reef recovery after <i>bleaching</i></title>
<year>2020</year>
<journal>Reef Studies</journal>
<ee>https://doi.org/10.5555/Reef.1</ee><ee>https://arxiv.org/abs/2001.00001</ee>
<cite>journals/reef/Voss19</cite><cite>...</cite>
</article><www key="homepages/1/2">
<author>Wei Lin 0002</author><author>Wei X. Lin</author>
<title>Home Page</title>
<note label="former" type="affiliation">Old Lab</note><note type="affiliation">Kelp Centre</note>
<url>https://scholar.google.com/citations?user=x</url><url>https://kelp.example/~lin</url>
<url>https://orcid.org/0000-0001-5109-3700</url>
</www>
<www key="homepages/1/3" publtype="disambiguation"><author>Wei Lin</author><url>https://a.example/</url></www>
<!-- <article key="old"><title>Withdrawn</title></article> -->
<proceedings key="conf/kelp/2019"><editor>Anselm Voss</editor><title>Kelp forests</title><year>2019</year></proceedings>
</dblp>
